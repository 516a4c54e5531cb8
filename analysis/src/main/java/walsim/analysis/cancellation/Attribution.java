package walsim.analysis.cancellation;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.wal.Lsn;

/**
 * The records to which a cancellation is attributed.
 *
 * @param kind the real kind of the conflict, which the log may lack or misstate
 * @param matches in LSN order, except that those of the cause's subject come first
 * @param loggedLsn the LSN that the log names, or {@link Lsn#NONE}
 */
record Attribution(
    CancellationKind kind,
    Cancellation.Status status,
    Cancellation.@Nullable Evidence evidence,
    List<SourceMatch> matches,
    long loggedLsn,
    @Nullable String note) {

  static Attribution ofUnexplained(
      CancellationKind kind, Cancellation.Status status, List<SourceMatch> matches, String note) {
    return new Attribution(kind, status, null, matches, Lsn.NONE, note);
  }

  boolean isExplained() {
    return status == Cancellation.Status.EXPLAINED;
  }

  boolean hasCause() {
    return isExplained() || status == Cancellation.Status.PROBABLE;
  }

  /** Returns this attribution as at most probable, for {@code reason}. */
  Attribution addDoubt(String reason) {
    return isExplained()
        ? new Attribution(kind, Cancellation.Status.PROBABLE, evidence, matches, loggedLsn, reason)
        : this;
  }
}

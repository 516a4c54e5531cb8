package walsim.analysis;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.server.output.LsnValue;
import walsim.wal.ReadableWal;
import walsim.wal.TimelineFork;
import walsim.wal.WalEnd;

/**
 * The timeline that a command read, where and why the WAL ended, and what was not read. It is the
 * value of the JSON key {@code wal}.
 */
public record WalExtent(
    int timeline,
    LsnValue endLsn,
    WalEnd.Reason endReason,
    @Nullable String endSegment,
    List<Fork> forks,
    List<String> ignoredFiles) {
  /** The start of a timeline. {@code lsn} and {@code parent} are null without a history file. */
  public record Fork(
      @Nullable LsnValue lsn, @Nullable Integer parent, int timeline, boolean followed) {}

  public static WalExtent of(ReadableWal wal, WalEnd end) {
    var forks = new ArrayList<Fork>();
    for (TimelineFork fork : wal.listForks()) {
      LsnValue lsn = LsnValue.ofNullable(fork.lsn());
      forks.add(
          new Fork(lsn, lsn == null ? null : fork.parent(), fork.timeline(), fork.followed()));
    }
    var ignoredFiles = new ArrayList<String>();
    for (Path file : wal.listIgnoredFiles()) {
      ignoredFiles.add(file.toString());
    }
    return new WalExtent(
        wal.history().timeline(),
        new LsnValue(end.lsn()),
        end.reason(),
        end.segmentName(),
        forks,
        ignoredFiles);
  }

  public WalEnd toWalEnd() {
    return new WalEnd(endLsn.value(), endReason, endSegment);
  }

  /** Whether there is a timeline fork, an ignored file or an invalid last record. */
  public boolean hasWarnings() {
    return !forks.isEmpty() || !ignoredFiles.isEmpty() || endReason == WalEnd.Reason.INVALID_RECORD;
  }
}

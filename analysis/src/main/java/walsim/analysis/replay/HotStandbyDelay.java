package walsim.analysis.replay;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.server.output.LsnValue;

/**
 * Why hot standby did not accept queries earlier. Component names are JSON keys.
 *
 * @param overflow non-null exactly if {@code reason} is {@link Reason#SUBTRANSACTION_OVERFLOW}
 */
public record HotStandbyDelay(
    Reason reason, @JsonUnwrapped @Nullable SubtransactionOverflow overflow) {
  /** The condition for hot standby that was met last, or never. */
  public enum Reason {
    BASE_NOT_CONSISTENT("base"),
    NO_RUNNING_XACTS_RECORD("snapshot"),
    SUBTRANSACTION_OVERFLOW("subtransactions");

    private final String label;

    Reason(String label) {
      this.label = label;
    }

    @JsonValue
    public String label() {
      return label;
    }
  }

  /**
   * A transaction with more than 64 subtransactions.
   *
   * @param since the first overflowed running-xacts record
   * @param xid null if the WAL does not identify the transaction
   * @param among the candidate xids
   */
  public record SubtransactionOverflow(LsnValue since, @Nullable Long xid, List<Long> among) {}
}

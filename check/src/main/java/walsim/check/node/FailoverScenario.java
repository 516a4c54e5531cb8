package walsim.check.node;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import walsim.wal.InputException;

/** How {@code walsim failover} loses its primary, and which nodes follow the new one. */
public enum FailoverScenario {
  /** The primary is killed, and the first standby is promoted. */
  CRASH(1),
  /** The primary is stopped cleanly, and follows its successor without a rewind. */
  SWITCHOVER(1),
  /** Standbys are killed until the quorum is lost. The most advanced of those is promoted. */
  QUORUM(3),
  /** The primary is killed with unsent WAL, is rewound, and follows its successor. */
  REJOIN(1);

  private final int defaultStandbyCount;

  FailoverScenario(int defaultStandbyCount) {
    this.defaultStandbyCount = defaultStandbyCount;
  }

  public static FailoverScenario ofLabel(String label) {
    for (FailoverScenario scenario : values()) {
      if (scenario.label().equals(label)) {
        return scenario;
      }
    }
    throw new InputException(
        "there is no failover scenario \"" + label + "\": use crash, switchover, quorum or rejoin");
  }

  @JsonValue
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  public int defaultStandbyCount() {
    return defaultStandbyCount;
  }
}

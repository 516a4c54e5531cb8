package walsim.check.node;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;
import java.util.Map;
import walsim.check.CheckedResult;
import walsim.check.ScanSummary;
import walsim.check.Violations.Violation;
import walsim.server.output.LsnValue;

/**
 * The result of {@code walsim failover}.
 *
 * @param records the number of records of each type that the standby replayed
 * @param promotedAt the LSN at which recovery ended
 * @param promotionMillis the time from the kill of the primary to the end of the promotion
 * @param promoted the name of the node that was promoted
 */
public record FailoverAudit(
    boolean ok,
    long seed,
    boolean synchronous,
    Map<String, Long> records,
    @JsonUnwrapped ScanSummary scans,
    long acknowledgedCommits,
    long lostCommits,
    long lostPrepares,
    int timeline,
    LsnValue promotedAt,
    long promotionMillis,
    int preparedRecovered,
    long backwardScansAfterPromotion,
    long transactionsAfterPromotion,
    FailoverScenario scenario,
    int standbys,
    String synchronousStandbyNames,
    String promoted,
    List<Follower> followers,
    List<Violation> violations)
    implements CheckedResult {
  /** A node that followed the new primary afterwards, and whether it needed a rewind. */
  public record Follower(String name, boolean rewound) {}

  /** The record types that the standby must replay under the mixed workload. */
  public static final List<String> COVERED_RECORD_TYPES =
      List.of("Btree/UNLINK_PAGE", "Standby/RUNNING_XACTS", "Standby/LOCK", "Transaction/PREPARE");
}

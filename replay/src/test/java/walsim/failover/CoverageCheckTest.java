package walsim.failover;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import walsim.check.node.NodeStatus;
import walsim.standby.StandbyState;
import walsim.wal.Lsn;

class CoverageCheckTest {
  private static final String LOCK = "Standby/LOCK";

  private final NodeStatusBuilder initialStatus = new NodeStatusBuilder();
  private final NodeStatusBuilder beforeKill = new NodeStatusBuilder();
  private final NodeStatusBuilder finalStatus = new NodeStatusBuilder();

  @BeforeEach
  void satisfyAllConditions() {
    initialStatus.records = Map.of(LOCK, 3L);
    beforeKill.records = Map.of(LOCK, 4L);
    beforeKill.backwardScans = 1;
    finalStatus.acknowledgedCommits = 1;
  }

  @Test
  void runThatReachesEveryConditionPasses() {
    assertThat(findViolations()).isEmpty();
  }

  @Test
  void standbyThatNeverOpensFails() {
    beforeKill.open = false;
    beforeKill.standbyState = StandbyState.INITIALIZED;
    assertSingleViolation(
        "did not open for queries before the promotion: its state was INITIALIZED");
  }

  @Test
  void standbyWithNoScanFails() {
    beforeKill.backwardScans = 0;
    assertSingleViolation("no backward scan");
  }

  @Test
  void recordsFromBeforeTheStandbyOpenedDoNotCount() {
    beforeKill.records = Map.of(LOCK, 3L);
    assertSingleViolation("no record of type " + LOCK);
  }

  @Test
  void standbyThatNeverBecomesSynchronousFails() {
    finalStatus.recoveryEndLsn = "0/1FF8";
    assertSingleViolation("did not become synchronous");
  }

  @Test
  void auditOfNoCommitFails() {
    finalStatus.acknowledgedCommits = 0;
    assertSingleViolation("no commit");
  }

  @Test
  void idleAsynchronousRunNeedsOnlyAnOpenStandby() {
    var check = new CoverageCheck(initialStatus.build(), false, false, List.of(), Lsn.NONE);
    NodeStatus idleStatus = new NodeStatusBuilder().build();

    assertThat(check.findViolations(idleStatus, idleStatus)).isEmpty();
  }

  private List<String> findViolations() {
    return new CoverageCheck(initialStatus.build(), true, true, List.of(LOCK), Lsn.parse("0/2000"))
        .findViolations(beforeKill.build(), finalStatus.build());
  }

  private void assertSingleViolation(String expected) {
    assertThat(findViolations()).singleElement().asString().contains(expected);
  }
}

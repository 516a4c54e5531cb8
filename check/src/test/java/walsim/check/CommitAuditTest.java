package walsim.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.check.clientlog.ClientLogEntry;
import walsim.check.clientlog.ClientLogReader;
import walsim.engine.Durability;

class CommitAuditTest extends CheckFixture {
  /** The state of a transaction after recovery. A crashed transaction has no commit log status. */
  enum ActualOutcome {
    COMMITTED,
    ABORTED,
    PREPARED,
    CRASHED
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # outcome   | durability | actual    | promoted | lost commits | lost prepares | check
          COMMITTED   | REPLICATED | COMMITTED | true  | 0 | 0 |
          COMMITTED   | REPLICATED | CRASHED   | true  | 1 | 0 | acknowledged-outcome-survives
          COMMITTED   | REPLICATED | PREPARED  | true  | 1 | 0 | acknowledged-outcome-survives
          COMMITTED   | LOCAL      | CRASHED   | true  | 1 | 0 |
          COMMITTED   | LOCAL      | CRASHED   | false | 1 | 0 | acknowledged-outcome-survives
          COMMITTED   | LOCAL      | ABORTED   | false | 1 | 0 | acknowledged-outcome-survives
          COMMITTED   | NONE       | CRASHED   | false | 1 | 0 |
          PREPARED    | REPLICATED | PREPARED  | true  | 0 | 0 |
          PREPARED    | REPLICATED | ABORTED   | true  | 0 | 0 |
          PREPARED    | REPLICATED | CRASHED   | true  | 0 | 1 | acknowledged-outcome-survives
          PREPARED    | LOCAL      | CRASHED   | true  | 0 | 1 |
          ROLLED_BACK | NONE       | CRASHED   | true  | 0 | 0 |
          ROLLED_BACK | REPLICATED | ABORTED   | true  | 0 | 0 |
          ROLLED_BACK | REPLICATED | PREPARED  | true  | 0 | 0 | acknowledged-outcome-survives
          ROLLED_BACK | NONE       | COMMITTED | true  | 0 | 0 | aborted-stays-aborted
          INTENT      | NONE       | CRASHED   | true  | 0 | 0 |
          INTENT      | NONE       | COMMITTED | true  | 0 | 0 |
          """)
  void lostOutcomeIsCountedAndIsViolationIfDurabilityWasGuaranteed(
      ClientLogEntry.Kind acknowledgement,
      Durability durability,
      ActualOutcome actualOutcome,
      boolean promoted,
      long lostCommits,
      long lostPrepares,
      String check) {
    node.getClientLog().logOutcome(acknowledgement, beginTransaction(), durability, List.of());
    switch (actualOutcome) {
      case COMMITTED -> session.commit();
      case ABORTED -> session.rollback();
      case PREPARED -> sql.prepare("p");
      case CRASHED -> {}
    }

    CommitAudit audit = runCommitAudit(promoted);

    assertThat(audit.acknowledgedCommits())
        .isEqualTo(acknowledgement == ClientLogEntry.Kind.COMMITTED ? 1 : 0);
    assertThat(audit.lostCommits()).isEqualTo(lostCommits);
    assertThat(audit.lostPrepares()).isEqualTo(lostPrepares);
    assertThat(listFailedChecks()).isEqualTo(Stream.ofNullable(check).toList());
  }

  @Test
  void auditDetectsLostCommitAfterXidReuse() {
    int lost = (int) engine.procArray().nextXid();
    node.getClientLog()
        .logOutcome(ClientLogEntry.Kind.COMMITTED, lost, Durability.LOCAL, List.of());
    Supplier<CommitAudit> audit =
        CommitAudit.begin(
            engine,
            new ClientLogReader(engine.disk(), "node"),
            ClientLogEntry::isFlushed,
            violations);

    assertThat(beginTransaction()).isEqualTo(lost);
    session.commit();

    assertThat(audit.get().lostCommits()).isOne();
    assertThat(listFailedChecks()).containsExactly("acknowledged-outcome-survives");
  }
}

package walsim.standby;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import org.junit.jupiter.api.Test;
import walsim.engine.Isolation;
import walsim.engine.RecoveryConflict;
import walsim.engine.Session;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.lock.LockMode;
import walsim.wal.Xids;
import walsim.wal.record.SnapshotConflict;

/** How long replay waits for queries, on a virtual clock. */
class StandbyDelayTimerTest extends StandbyFixture {
  private void startStreaming(String delay) {
    startStandby(
        true, FIRST_XID, "max_standby_streaming_delay=" + delay, "max_standby_archive_delay=5s");
    replayRunningXacts(FIRST_XID);
    delayTimer.restartStreamingDelay();
  }

  /** Opens a session that is idle in a transaction and holds a lock on {@code relation}. */
  private Session openSessionWithLock(int relation) {
    Session session = engine.connect("reader");
    session.begin(Isolation.REPEATABLE_READ);
    session.execute(transaction ->
        transaction.acquireLock(createLockTag(relation), LockMode.ACCESS_SHARE, true));
    return session;
  }

  /**
   * Opens a session that is idle in a transaction, with a snapshot whose xmin is {@code FIRST_XID}.
   */
  private Session openSessionWithSnapshot() {
    Session session = openSessionWithLock(99);
    engine.procArray().takeSnapshot(session.backend().proc());
    return session;
  }

  private static void assertTerminated(Session session, RecoveryConflict conflict) {
    SqlException error = catchThrowableOfType(SqlException.class, session::commit);
    assertThat(error).hasMessage("terminating connection due to conflict with recovery");
    assertThat(RecoveryConflict.of(error)).contains(conflict);
  }

  private void assertConnected(Session session) {
    assertThat(engine.sessions().list()).contains(session);
  }

  @Test
  void secondConflictWaitsOnlyForTheRemainingDelay() {
    startStreaming("2s");
    Session first = openSessionWithLock(1);
    Session second = openSessionWithLock(2);
    time.scheduleAt(1500, first::commit);

    replayLock(1000, 1);
    assertThat(time.millis()).isEqualTo(1500);
    replayLock(1000, 2);

    assertThat(time.millis()).isEqualTo(2000);
    assertConnected(first);
    assertTerminated(second, RecoveryConflict.LOCK);
  }

  @Test
  void laggingStandbyCancelsImmediately() {
    startStreaming("2s");
    time.advanceClock(2000);
    Session reader = openSessionWithSnapshot();
    conflicts.awaitSnapshots(new SnapshotConflict(FIRST_XID, Table.DATABASE));
    assertThat(time.millis()).isEqualTo(2000);
    assertTerminated(reader, RecoveryConflict.SNAPSHOT);
  }

  @Test
  void catchingUpRestartsTheDelay() {
    startStreaming("2s");
    openSessionWithLock(1);
    openSessionWithLock(2);
    replayLock(1000, 1);
    delayTimer.restartStreamingDelay();
    replayLock(1000, 2);
    assertThat(time.millis()).isEqualTo(4000);
  }

  @Test
  void conflictInNonStreamedWalWaitsForArchiveDelay() {
    startStreaming("2s");
    time.advanceClock(1000);
    delayTimer.restartArchiveDelay();
    openSessionWithLock(1);
    replayLock(1000, 1);
    assertThat(time.millis()).isEqualTo(6000);
  }

  /**
   * PostgreSQL 15 cancels at 2.03 s: its backoff doubles from 1 ms, and the eleventh sleep is one
   * second.
   */
  @Test
  void snapshotDeadlineIsCheckedOnlyBetweenSleeps() {
    startStreaming("1100ms");
    Session reader = openSessionWithSnapshot();
    conflicts.awaitSnapshots(new SnapshotConflict(FIRST_XID, Table.DATABASE));
    assertThat(time.millis()).isEqualTo(1023 + 1000);
    assertTerminated(reader, RecoveryConflict.SNAPSHOT);
  }

  @Test
  void delayOfMinusOneWaitsIndefinitely() {
    startStreaming("-1");
    Session reader = openSessionWithLock(1);
    time.scheduleAt(600_000, reader::commit);
    replayLock(1000, 1);
    assertThat(time.millis()).isEqualTo(600_000);
    assertConnected(reader);
  }

  @Test
  void newerSnapshotsAndOtherDatabasesCauseNoWait() {
    startStreaming("2s");
    Session reader = openSessionWithSnapshot();
    Session withoutSnapshot = openSessionWithLock(1);
    conflicts.awaitSnapshots(new SnapshotConflict(FIRST_XID - 1, Table.DATABASE));
    conflicts.awaitSnapshots(new SnapshotConflict(FIRST_XID, Table.DATABASE + 1));
    conflicts.awaitSnapshots(new SnapshotConflict(Xids.NONE, Table.DATABASE));
    assertThat(time.millis()).isZero();

    int sharedRelations = 0;
    conflicts.awaitSnapshots(new SnapshotConflict(FIRST_XID, sharedRelations));
    assertTerminated(reader, RecoveryConflict.SNAPSHOT);
    assertConnected(withoutSnapshot);
  }
}

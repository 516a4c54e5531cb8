package walsim.primary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.engine.Durability;
import walsim.engine.Isolation;
import walsim.engine.Session;
import walsim.engine.lock.LockMode;
import walsim.engine.replication.StandbyReply;
import walsim.engine.runtime.ThreadHandle;
import walsim.engine.scan.KeyRange;
import walsim.engine.settings.SynchronousStandbyNames;
import walsim.engine.xact.CommitLog;
import walsim.wal.Lsn;
import walsim.wal.RecordType;

/** What a commit flushes, sends and waits for. */
class CommitTest extends PrimaryFixture {
  private Durability commitRow(long id) {
    WriteStatements client = beginTransaction();
    client.insert("t", KeyRange.of(id), id);
    return client.session().commit();
  }

  @Test
  void commitsDuringAFlushShareTheNextFlush() {
    startPrimary();
    store.forceAllowed = new CompletableFuture<>();
    var commits = new ArrayList<>(List.of(runInThread(() -> commitRow(0))));
    awaitCondition(() -> store.batches.size() == 1);
    LongStream.rangeClosed(1, 5).forEach(id -> commits.add(runInThread(() -> commitRow(id))));
    // The table's creation was a commit too.
    awaitCondition(() -> primary.wal().counts().getCountsByName().get("Transaction/COMMIT") == 7);
    assertThat(commits).noneMatch(CompletableFuture::isDone);
    assertThat(selectValues()).isEmpty();

    store.forceAllowed.complete(true);

    assertThat(commits).map(CompletableFuture::join).containsOnly(Durability.LOCAL);
    assertThat(store.batches)
        .map(batch -> Collections.frequency(batch, RecordType.COMMIT))
        .containsExactly(1, 5);
    assertThat(selectValues()).containsExactly(0L, 1L, 2L, 3L, 4L, 5L);
  }

  @Test
  void checkpointThatBeginsAfterACommitRecordStoresItsOutcome() {
    startPrimary();
    int xid = (int) engine.procArray().nextXid();
    store.forceAllowed = new CompletableFuture<>();
    var commit = runInThread(() -> commitRow(1));
    awaitCondition(() -> store.batches.size() == 1);
    var checkpointer = new CompletableFuture<Thread>();
    ThreadHandle checkpoint =
        runtime.spawn(
            "checkpointer",
            () -> {
              checkpointer.complete(Thread.currentThread());
              primary.checkpointer().createOnlineCheckpoint();
            });
    awaitCondition(() -> checkpointer.join().getState() != Thread.State.RUNNABLE);

    store.forceAllowed.complete(true);
    commit.join();
    checkpoint.join();

    assertThat(new CommitLog(runtime, engine.disk()).isCommitted(xid)).isTrue();
  }

  @Test
  void walIsSentOnlyOnceItIsDurable() {
    startPrimary();
    long before = store.sentLsn;
    store.forceAllowed = new CompletableFuture<>();
    var commit = runInThread(() -> commitRow(1));
    awaitCondition(() -> store.batches.size() == 1);
    assertThat(store.sentLsn).isEqualTo(before);

    store.forceAllowed.complete(true);
    commit.join();
    assertThat(store.sentLsn).isEqualTo(primary.wal().insertedLsn());
  }

  @Test
  void cleanShutdownSendsDelayedWal() {
    startPrimary("walsim.send_delay=1d");
    commitRow(1);
    processStandbyReply();
    assertThat(store.sentLsn).isEqualTo(Lsn.NONE);

    primary.shutDown();
    assertThat(store.sentLsn).isEqualTo(store.flushedLsn());
  }

  @Test
  void asynchronousCommitIsVisibleWithoutAFlush() {
    startPrimary("synchronous_commit=off");
    assertThat(commitRow(1)).isEqualTo(Durability.NONE);
    assertThat(selectValues()).containsExactly(1L);
    assertThat(store.batches).isEmpty();
  }

  @Test
  void dropAndPrepareAreFlushedEvenWhenCommitsAreAsynchronous() {
    startPrimary("synchronous_commit=off");
    sql.dropTable("t");
    assertThat(store.countRecords(RecordType.COMMIT)).isOne();
    assertThat(beginTransaction().prepare("p")).isEqualTo(Durability.LOCAL);
    assertThat(store.countRecords(RecordType.PREPARE)).isOne();
  }

  @Test
  void readOnlyTransactionLogsNothing() {
    startPrimary();
    long before = primary.wal().insertedLsn();
    session.begin(Isolation.REPEATABLE_READ);
    sql.delete("t", KeyRange.ALL);
    session.commit();
    assertThat(primary.wal().insertedLsn()).isEqualTo(before);
  }

  @Test
  void firstXidOfACommitLogPageLogsThatPage() {
    startPrimary("walsim.first_xid=32766");
    commitRow(1);
    assertThat(store.countRecords(RecordType.CLOG_ZERO_PAGE)).isZero();
    commitRow(2);
    commitRow(3);
    assertThat(store.countRecords(RecordType.CLOG_ZERO_PAGE)).isOne();
  }

  @Test
  void writesStopThreeMillionXidsBeforeWraparound() {
    startPrimary();
    engine.procArray().resetXidCounters(1000L + Integer.MAX_VALUE - 3_000_001);
    commitRow(1);
    assertFails("54000", () -> commitRow(2));
    assertThat(selectValues()).containsExactly(1L);
  }

  private CompletableFuture<Durability> startSynchronousCommit(WriteStatements client) {
    engine.walSenders().setStandbyNames(() -> SynchronousStandbyNames.parse("*"));
    client.insert("t", KeyRange.of(1), 1);
    long before = primary.wal().insertedLsn();
    var commit = runInThread(client.session()::commit);
    awaitCondition(() -> store.flushedLsn() > before);
    return commit;
  }

  @ParameterizedTest
  @CsvSource({"on, 1", "remote_apply, 0"})
  void synchronousCommitStaysInvisibleUntilAStandbyConfirmsIt(String level, int allowedApplyLag) {
    startPrimary("synchronous_commit=" + level);
    var commit = startSynchronousCommit(beginTransaction());
    long end = store.flushedLsn();
    reply = new StandbyReply(end, end - allowedApplyLag, end - 1, null);
    processStandbyReply();
    Session asyncClient = engine.connect("impatient");
    asyncClient.terminate();
    assertThat(primary.sender().awaitConfirmation(end, true, asyncClient.backend()))
        .isEqualTo(Durability.LOCAL);
    assertThat(selectValues()).isEmpty();

    reply = new StandbyReply(end, end, end - allowedApplyLag, null);
    processStandbyReply();
    assertThat(commit.join()).isEqualTo(Durability.REPLICATED);
    assertThat(selectValues()).containsExactly(1L);
  }

  @Test
  void terminatedWaitForAStandbyCommitsLocallyAndReportsNoSuccess() {
    startPrimary();
    WriteStatements client = beginTransaction();
    var commit = startSynchronousCommit(client);
    client.session().terminate();
    assertThatThrownBy(commit::join).hasMessageContaining("due to administrator command");
    assertThat(selectValues()).containsExactly(1L);
  }

  @Test
  void checkpointsAndStandbySnapshotsDoNotAdvanceTheImportantLsn() {
    startPrimary();
    beginTransaction().session().lockTable("t", LockMode.ACCESS_EXCLUSIVE, true);
    long idle = primary.wal().importantLsn();
    primary.checkpointer().createOnlineCheckpoint();
    assertThat(store.batches.get(0)).endsWith(RecordType.STANDBY_LOCK);
    assertThat(store.batches.get(1))
        .containsExactly(
            RecordType.STANDBY_LOCK, RecordType.RUNNING_XACTS, RecordType.CHECKPOINT_ONLINE);
    assertThat(primary.wal().importantLsn()).isEqualTo(idle);

    sql.createTable("u");
    assertThat(primary.wal().importantLsn()).isEqualTo(primary.wal().insertedLsn());
  }

  @Test
  void snapshotIsLoggedAgainWhenAnOverflowedTransactionEndsAfterItsRecord() {
    startPrimary("wal_writer_delay=1ms", "checkpoint_timeout=1d", "walsim.snapshot_interval=1ms");
    WriteStatements client = beginTransaction();
    IntStream.range(0, 65).forEach(_ -> client.session().defineSavepoint("s"));
    var commit = startSynchronousCommit(client);
    primary.startBackgroundThreads(false);
    awaitCondition(() -> store.countRecords(RecordType.RUNNING_XACTS) == 1);

    reply = StandbyReply.ofPosition(Lsn.MAX);

    assertThat(commit.join()).isEqualTo(Durability.REPLICATED);
    awaitCondition(() -> store.countRecords(RecordType.RUNNING_XACTS) == 2);
    primary.shutDown();
  }

  @Test
  void backgroundJobsFlushCheckpointAndLogSnapshotsAfterNewWork() {
    startPrimary(
        "synchronous_commit=off",
        "wal_writer_delay=1ms",
        "checkpoint_timeout=1ms",
        "walsim.snapshot_interval=1ms");
    primary.startBackgroundThreads(false);
    awaitCondition(() ->
        store.countRecords(RecordType.CHECKPOINT_ONLINE) == 1
            && store.countRecords(RecordType.RUNNING_XACTS) == 2);
    commitRow(1);
    awaitCondition(() ->
        store.countRecords(RecordType.CHECKPOINT_ONLINE) >= 2
            && store.countRecords(RecordType.RUNNING_XACTS) >= 4
            && store.countRecords(RecordType.COMMIT) == 1);
    primary.shutDown();
    assertThat(store.batches.getLast()).endsWith(RecordType.CHECKPOINT_SHUTDOWN);
  }
}

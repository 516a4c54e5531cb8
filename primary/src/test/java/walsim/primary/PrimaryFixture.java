package walsim.primary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import walsim.engine.ControlFile;
import walsim.engine.EndOfRecoveryInfo;
import walsim.engine.Engine;
import walsim.engine.Isolation;
import walsim.engine.Session;
import walsim.engine.error.SqlException;
import walsim.engine.replication.StandbyReply;
import walsim.engine.replication.StandbyStatus;
import walsim.engine.runtime.Backoff;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.OneShotEvent;
import walsim.engine.runtime.live.LiveRuntime;
import walsim.engine.runtime.live.OverlayDisk;
import walsim.engine.scan.Direction;
import walsim.engine.scan.KeyRange;
import walsim.engine.scan.Row;
import walsim.engine.settings.Settings;
import walsim.wal.Lsn;
import walsim.wal.record.Checkpoint;

/** A new primary with a table {@code t}. No background job runs, so a test sees every flush. */
abstract class PrimaryFixture {
  final RecordingStore store = new RecordingStore();
  private final CompletableFuture<Boolean> failure = new CompletableFuture<>();
  private final Semaphore lockWaits = new Semaphore(0);
  final NodeRuntime runtime =
      new LiveRuntime(0, failure::completeExceptionally) {
        @Override
        public void reachInjectionPoint(InjectionPoint point) {
          if (point == InjectionPoint.SESSION_AWAITS_LOCK) {
            lockWaits.release();
          }
        }
      };
  volatile StandbyReply reply = StandbyReply.NONE;
  Engine engine;
  Primary primary;
  WriteStatements sql;
  Session session;

  void startPrimary(String... assignments) {
    Settings settings = Settings.DEFAULTS.with(List.of(assignments));
    ControlFile control = Primary.createInitialControlFile(store.systemId(), settings);
    Checkpoint first = control.checkpoint();
    engine = Engine.create(runtime, settings, new OverlayDisk(null));
    engine.procArray().resetXidCounters(first.nextXid());
    var end = new EndOfRecoveryInfo(Lsn.NONE, first.redoLsn(), 1, first.nextXid(), first.nextOid());
    primary =
        new Primary(
            engine,
            store,
            engine.createStandbyConnections(
                () -> List.of(new StandbyStatus("1", "standby", "", reply))),
            control,
            end,
            List.of());
    primary.logEndOfRecovery(false);
    primary.allowWrites();
    sql = connect();
    session = sql.session();
    sql.createTable("t");
    primary.wal().flushAll();
    store.batches.clear();
  }

  @AfterEach
  void removeFiles() {
    engine.disk().close();
    LiveRuntime.rethrowFailure(failure);
  }

  /** Runs one iteration of the WAL sender. */
  void processStandbyReply() {
    primary.sender().runUntil(new OneShotEvent(runtime));
  }

  WriteStatements connect() {
    return primary.createStatements(engine.connect("client"));
  }

  /** Opens another session, and begins a transaction in it. */
  WriteStatements beginTransaction() {
    WriteStatements other = connect();
    other.session().begin(Isolation.READ_COMMITTED);
    return other;
  }

  List<Long> selectValues() {
    return session.select("t", KeyRange.ALL, Direction.FORWARD).stream().map(Row::value).toList();
  }

  <T> CompletableFuture<T> runInThread(Supplier<T> action) {
    return CompletableFuture.supplyAsync(action, body -> runtime.spawn("client", body));
  }

  /** Starts a statement, and returns once it waits for a lock. */
  <T> CompletableFuture<T> startBlockedStatement(Supplier<T> statement) {
    CompletableFuture<T> result = runInThread(statement);
    awaitCondition(() -> result.isDone() || lockWaits.tryAcquire());
    assertThat(result).isNotDone();
    return result;
  }

  void awaitCondition(BooleanSupplier condition) {
    for (var backoff = new Backoff(runtime);
        !condition.getAsBoolean();
        backoff.sleepIfIdle(false)) {
      LiveRuntime.rethrowFailure(failure);
      assertThat(Thread.currentThread().isInterrupted()).as("timed out").isFalse();
    }
  }

  static void assertFails(String sqlState, ThrowingCallable statement) {
    assertThatThrownBy(statement)
        .isInstanceOfSatisfying(
            SqlException.class, error -> assertThat(error.state().code()).isEqualTo(sqlState));
  }

  /** Waits for a statement that runs in another thread, and expects it to have failed. */
  void assertFails(String sqlState, CompletableFuture<?> statement) {
    awaitCondition(statement::isDone);
    assertFails(sqlState, () -> LiveRuntime.rethrowFailure(statement));
  }
}

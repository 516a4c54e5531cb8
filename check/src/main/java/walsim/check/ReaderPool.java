package walsim.check;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import walsim.check.clientlog.ClientLogReader;
import walsim.check.workload.BackgroundSessions;
import walsim.check.workload.WorkloadTables;
import walsim.engine.Engine;
import walsim.engine.RecoveryConflict;
import walsim.engine.Session;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.runtime.OneShotEvent;
import walsim.engine.runtime.SharedReference;
import walsim.engine.runtime.ThreadHandle;
import walsim.wal.record.PrepareRecord;

/**
 * Runs threads that query a node once it accepts connections, and handles errors as a client would.
 */
public final class ReaderPool {
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  /** The errors that a correct node may return to a reader. */
  private static final Set<SqlState> EXPECTED_ERRORS =
      EnumSet.of(
          SqlState.UNDEFINED_TABLE,
          SqlState.LOCK_NOT_AVAILABLE,
          SqlState.DEADLOCK_DETECTED,
          SqlState.QUERY_CANCELED,
          SqlState.TOO_MANY_CONNECTIONS,
          SqlState.CANNOT_CONNECT_NOW,
          SqlState.ADMIN_SHUTDOWN);

  private final Engine engine;
  private final ScanCounts counts;
  private final Violations violations;
  private final OneShotEvent stopping;
  private final List<ThreadHandle> threads = new ArrayList<>();
  private final List<SharedReference<Session>> sessions = new ArrayList<>();

  public ReaderPool(Engine engine, ScanCounts counts, Violations violations) {
    this.engine = engine;
    this.counts = counts;
    this.violations = violations;
    this.stopping = new OneShotEvent(engine.runtime());
  }

  /**
   * Starts one scanning thread per client log reader, and one thread for the {@link
   * PreparedLockCheck}.
   */
  public void startQueries(
      List<ClientLogReader> clientLogs, LongSupplier visibleLsn, List<PrepareRecord> withoutLocks) {
    for (int i = 0; i < clientLogs.size(); i++) {
      var check = new ClientLogScanCheck(engine, clientLogs.get(i), visibleLsn, violations);
      startScanThread(i + 1, check::isCheckable, check::checkScan);
    }
    if (!clientLogs.isEmpty()) {
      startThread(
          "lock-watcher", new PreparedLockCheck(engine, withoutLocks, violations)::checkOneLock);
    }
  }

  /** Starts {@code count} scanning threads that run only the {@link SumCheck}. */
  public void startWithoutClientLog(int count) {
    for (int i = 1; i <= count; i++) {
      startScanThread(i, table -> WorkloadTables.isWorkloadName(table.name()), _ -> {});
    }
  }

  private void startScanThread(
      int number, Predicate<Table> isCheckable, Consumer<ScanResult> check) {
    String name = "reader-" + number;
    startThread(
        name,
        new QueryReader(isCheckable, check, counts, violations, engine.runtime().createRandom(name))
            ::scanRandomTable);
  }

  /** Starts a thread that runs {@code step} repeatedly, and reconnects after a fatal error. */
  public void startThread(String name, Consumer<Session> step) {
    startThread(name, Table.DATABASE, step);
  }

  /** Starts such a thread with sessions in the database whose OID is {@code database}. */
  public void startThread(String name, int database, Consumer<Session> step) {
    SharedReference<Session> current = engine.runtime().createSharedReference();
    sessions.add(current);
    threads.add(
        engine
            .runtime()
            .spawn(
                name,
                () -> {
                  while (!stopping.await(PAUSE_NANOS)) {
                    if (engine.sessions().acceptingConnections().isSet()) {
                      try (Session session =
                          engine.sessions().connect(engine, name, true, database)) {
                        BackgroundSessions.resetSettings(session);
                        current.set(session);
                        runUntilStopped(session, step);
                      } catch (SqlException error) {
                        handleError(error);
                      }
                    }
                  }
                }));
  }

  private void runUntilStopped(Session session, Consumer<Session> step) {
    for (boolean failed = false; !stopping.await(PAUSE_NANOS); ) {
      try {
        if (failed) {
          session.rollback();
        }
        failed = false;
        step.accept(session);
      } catch (SqlException error) {
        handleError(error);
        if (error.isFatal()) {
          return;
        }
        failed = true;
      }
    }
  }

  /** Counts a reader's recovery conflict, and reports an unexpected error as a violation. */
  public void handleError(SqlException error) {
    Optional<RecoveryConflict> conflict = RecoveryConflict.of(error);
    if (conflict.isPresent()) {
      counts.recordCancellation(conflict.get());
    } else if (!EXPECTED_ERRORS.contains(error.state())) {
      violations.add(ErrorCheck.NAME, error.describe());
    }
  }

  public void stop() {
    stopping.set();
    for (SharedReference<Session> reference : sessions) {
      Session session = reference.get();
      if (session != null) {
        session.terminate();
      }
    }
    for (ThreadHandle thread : threads) {
      thread.join();
    }
  }
}

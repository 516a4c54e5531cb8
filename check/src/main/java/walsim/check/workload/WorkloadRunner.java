package walsim.check.workload;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import walsim.check.clientlog.ClientLogWriter;
import walsim.engine.Session;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.OneShotEvent;
import walsim.engine.runtime.SharedLong;
import walsim.primary.Primary;
import walsim.wal.record.PrepareRecord;

/** Runs each client of a workload on its own thread until {@link #stop} is called. */
public final class WorkloadRunner {
  /** The publication of the tables that a workload never drops. */
  public static final String PUBLICATION = "workload";

  /** How long a client gets to finish its transaction before its session is terminated. */
  private static final long STOP_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(2);

  /** The errors that another client's statements can cause in a workload's transaction. */
  private static final Set<SqlState> INTERFERENCE_ERRORS =
      EnumSet.of(
          SqlState.DEADLOCK_DETECTED,
          SqlState.QUERY_CANCELED,
          SqlState.DUPLICATE_OBJECT,
          SqlState.UNDEFINED_OBJECT,
          SqlState.OBJECT_IN_USE,
          SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
          SqlState.OUT_OF_MEMORY);

  private final Primary primary;
  private final boolean hasOtherClients;
  private final ClientLogWriter clientLog;
  private final NodeRuntime runtime;
  private final OneShotEvent stopping;
  private final SharedLong transactionCount;
  private final SharedLong runningClientCount;
  private final SharedLong pendingSetUpCount;
  private final ConditionVariable clientExited;
  private final List<Session> sessions = new ArrayList<>();

  /** Unless the node {@code hasOtherClients}, any error of a client fails the node. */
  public WorkloadRunner(Primary primary, ClientLogWriter clientLog, boolean hasOtherClients) {
    this.primary = primary;
    this.hasOtherClients = hasOtherClients;
    this.clientLog = clientLog;
    this.runtime = primary.engine().runtime();
    this.stopping = new OneShotEvent(runtime);
    this.transactionCount = runtime.createSharedLong(0);
    this.runningClientCount = runtime.createSharedLong(0);
    this.pendingSetUpCount = runtime.createSharedLong(0);
    this.clientExited = runtime.createConditionVariable();
  }

  /**
   * Returns the maximum number of sessions that {@code workload} uses, including autovacuum and the
   * coordinator.
   */
  public static int countRequiredSessions(Workload workload) {
    return workload.createClientWorkloads().size() + 2;
  }

  /**
   * Starts the clients of {@code workload}, and autovacuum.
   *
   * @param rate transactions per second over all clients, or 0 for no limit
   */
  public void start(Workload workload, double rate) {
    List<ClientWorkload> clientWorkloads = workload.createClientWorkloads();
    long period = rate == 0 ? 0 : (long) (TimeUnit.SECONDS.toNanos(clientWorkloads.size()) / rate);
    pendingSetUpCount.set(clientWorkloads.size());
    for (int i = 0; i < clientWorkloads.size(); i++) {
      ClientWorkload clientWorkload = clientWorkloads.get(i);
      spawnClient(
          "client-" + (i + 1),
          client -> {
            while (!tryRun(client, () -> clientWorkload.setUp(client))) {
              client.session.backend().checkInterrupts();
            }
            pendingSetUpCount.add(-1);
            runUntilStopped(clientWorkload, client, period, transactionCount);
          });
    }
    if (!clientWorkloads.isEmpty()) {
      startVacuum();
    }
  }

  public void startVacuum() {
    spawnClient(
        "autovacuum",
        client ->
            runUntilStopped(new AutovacuumWorkload(), client, 0, runtime.createSharedLong(0)));
  }

  /** Whether the workload has created and published its tables. */
  public boolean isSetUp() {
    return pendingSetUpCount.get() == 0;
  }

  /**
   * Starts a coordinator that finishes the transactions in {@code recovered} that the workload
   * prepared, which it identifies by their GIDs. Transactions of other clients stay prepared.
   *
   * @param delayNanos the delay before the first is finished, or a negative value for never
   */
  public void startCoordinator(List<PrepareRecord> recovered, long delayNanos) {
    spawnClient(
        "coordinator",
        client -> {
          if (!stopping.await(delayNanos)) {
            recovered.stream()
                .filter(prepare -> prepare.gid().equals(Client.formatGid(prepare.xid())))
                .forEach(prepare ->
                    tryRun(
                        client,
                        () ->
                            client.finishPrepared(
                                new Client.PreparedTransaction(prepare.xid(), prepare.gid()))));
          }
        });
  }

  private void spawnClient(String name, Consumer<Client> body) {
    Session session = primary.engine().connect(name);
    BackgroundSessions.resetSettings(session);
    sessions.add(session);
    runningClientCount.add(1);
    runtime.spawn(
        name,
        () -> {
          try {
            body.accept(new Client(primary, session, clientLog, runtime.createRandom(name)));
          } catch (SqlException e) {
            if (e.state() != SqlState.ADMIN_SHUTDOWN) {
              throw e;
            }
          }
          session.close();
          runningClientCount.add(-1);
          clientExited.signal();
        });
  }

  private void runUntilStopped(
      ClientWorkload clientWorkload, Client client, long periodNanos, SharedLong counter) {
    long pause = TimeUnit.MILLISECONDS.toNanos(clientWorkload.getDelayMillis());
    long nextStartNanos = runtime.nanoTime();
    do {
      if (tryRun(client, () -> clientWorkload.runTransaction(client))) {
        counter.add(1);
      }
      // After a stall, a client makes up for at most one second of missed transactions.
      nextStartNanos =
          Math.max(nextStartNanos + periodNanos, runtime.nanoTime() - TimeUnit.SECONDS.toNanos(1));
    } while (!stopping.await(
        periodNanos == 0 ? pause : Math.max(0, nextStartNanos - runtime.nanoTime())));
    tryRun(client, () -> clientWorkload.tearDown(client));
  }

  /** Returns false, after a rollback, if another client made {@code work} fail. */
  private boolean tryRun(Client client, Runnable work) {
    try {
      work.run();
      return true;
    } catch (SqlException error) {
      if (!hasOtherClients || error.isFatal() || !INTERFERENCE_ERRORS.contains(error.state())) {
        throw error;
      }
      client.session.rollback();
      return false;
    }
  }

  /** Returns the number of transactions that the clients have run. */
  public long getTransactionCount() {
    return transactionCount.get();
  }

  public void stop() {
    stopping.set();
    if (!clientExited.await(
        () -> runningClientCount.get() == 0, runtime.computeDeadline(STOP_TIMEOUT_NANOS))) {
      sessions.forEach(Session::terminate);
      clientExited.await(() -> runningClientCount.get() == 0);
    }
  }
}

package walsim.engine;

import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import walsim.engine.BackendActivity.WaitEvent;
import walsim.engine.buffer.Buffer;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.OneShotEvent;
import walsim.engine.runtime.SharedReference;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;

/** A node's connected sessions, and the state that they share. */
public final class SessionRegistry {
  /** The process id of the startup process. Sessions get the following ids. */
  public static final int STARTUP_PID = 100;

  private static final long TERMINATION_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  private final NodeRuntime runtime;
  private final LWLock lwLock;
  private final List<Session> connected = new ArrayList<>();
  private final long maxConnections;
  private final OneShotEvent acceptingConnections;
  private final ConditionVariable transactionEnded;
  private final SharedReference<WriteAccess> writeAccess;
  private final SharedReference<Buffer> awaitedPin;
  private final ConditionVariable sessionTerminated;
  private final LWLock configurationLock;
  private final Instant startTime;

  /** The conflicts of the sessions that have ended. */
  private final EnumMap<RecoveryConflict, Long> pastConflictCounts =
      new EnumMap<>(RecoveryConflict.class);

  private volatile @Nullable WaitEvent startupWaitEvent;
  private boolean shuttingDown;
  private int droppingDatabase;
  private int lastPid = STARTUP_PID;

  /** Not a runtime value, because its accesses must not be scheduling points. */
  private volatile BooleanSupplier recoveryTest = () -> !areWritesAllowed();

  private volatile boolean writesAllowed;

  public SessionRegistry(NodeRuntime runtime, Settings settings) {
    this.runtime = runtime;
    this.lwLock = runtime.createLWLock("sessions");
    this.maxConnections = settings.get(Setting.MAX_CONNECTIONS);
    this.acceptingConnections = new OneShotEvent(runtime);
    this.transactionEnded = runtime.createConditionVariable();
    this.writeAccess = runtime.createSharedReference();
    this.awaitedPin = runtime.createSharedReference();
    this.sessionTerminated = runtime.createConditionVariable();
    this.configurationLock = runtime.createLWLock("configuration");
    this.startTime = runtime.now();
  }

  /** Set when the node begins to accept connections. */
  public OneShotEvent acceptingConnections() {
    return acceptingConnections;
  }

  public Session connect(Engine engine, String name, boolean client) {
    return connect(engine, name, client, Table.DATABASE);
  }

  /** Opens a session in the database with the OID {@code database}, of a real cluster. */
  public Session connect(Engine engine, String name, boolean client, int database) {
    if (!acceptingConnections.isSet()) {
      throw new SqlException(
          SqlState.CANNOT_CONNECT_NOW, "the database system is starting up", "", true);
    }
    var session = new Session(engine, name, client, database);
    try (var _ = lwLock.acquireExclusive()) {
      if (shuttingDown) {
        throw new SqlException(
            SqlState.CANNOT_CONNECT_NOW, "the database system is shutting down", "", true);
      }
      if (database != 0 && database == droppingDatabase) {
        throw new SqlException(
            SqlState.CANNOT_CONNECT_NOW,
            "database " + Integer.toUnsignedString(database) + " is being dropped",
            "",
            true);
      }
      if (client && connected.stream().filter(Session::isClient).count() >= maxConnections) {
        throw new SqlException(
            SqlState.TOO_MANY_CONNECTIONS, "sorry, too many clients already", "", true);
      }
      session.backend().lockOwner().setPid(advancePid());
      connected.add(session);
    }
    engine.procArray().add(session.backend().proc());
    return session;
  }

  /**
   * Refuses new sessions, and signals the connected ones to terminate. A session that connected
   * later could write concurrently with the shutdown checkpoint.
   */
  public void shutDown() {
    try (var _ = lwLock.acquireExclusive()) {
      shuttingDown = true;
    }
    list().forEach(Session::terminate);
  }

  /**
   * Terminates all sessions and waits for them. Repeats the request every {@link
   * #TERMINATION_INTERVAL_NANOS}, because a session that is finishing a statement can miss it.
   */
  public void terminateAllAndWait() {
    do {
      shutDown();
    } while (!transactionEnded.await(
        () -> list().isEmpty(), runtime.computeDeadline(TERMINATION_INTERVAL_NANOS)));
  }

  /** Refuses new sessions in {@code database}, while replay drops it. 0 ends the refusal. */
  public void setDroppingDatabase(int database) {
    try (var _ = lwLock.acquireExclusive()) {
      droppingDatabase = database;
    }
  }

  void disconnect(Session session) {
    try (var _ = lwLock.acquireExclusive()) {
      connected.remove(session);
      session.backend().activity().addConflictCounts(pastConflictCounts);
    }
    if (session.backend().interrupts().isTerminationPosted()) {
      sessionTerminated.signal();
    }
  }

  /** Signalled when a session has ended after {@link Session#terminate}. */
  public ConditionVariable sessionTerminated() {
    return sessionTerminated;
  }

  /** Counts the statements and sessions that recovery has cancelled since the node started. */
  public Map<RecoveryConflict, Long> countConflicts() {
    try (var _ = lwLock.acquireShared()) {
      var counts = new EnumMap<>(pastConflictCounts);
      connected.forEach(session -> session.backend().activity().addConflictCounts(counts));
      return counts;
    }
  }

  /** Serializes ALTER SYSTEM and reloads. */
  public LWLock configurationLock() {
    return configurationLock;
  }

  public Instant startTime() {
    return startTime;
  }

  /** The recovery conflict that the startup process waits for, if any. */
  public @Nullable WaitEvent startupWaitEvent() {
    return startupWaitEvent;
  }

  public void setStartupWaitEvent(@Nullable WaitEvent event) {
    startupWaitEvent = event;
  }

  public List<Session> list() {
    try (var _ = lwLock.acquireShared()) {
      return connected.isEmpty() ? List.of() : List.copyOf(connected);
    }
  }

  /** Signalled whenever a transaction ends. */
  public ConditionVariable transactionEnded() {
    return transactionEnded;
  }

  /** Null during recovery. */
  public @Nullable WriteAccess writeAccess() {
    return writeAccess.get();
  }

  public void allowWrites(WriteAccess access) {
    writeAccess.set(access);
    writesAllowed = true;
  }

  public boolean areWritesAllowed() {
    return writesAllowed;
  }

  /** Whether new transactions of clients are read-only because of recovery (in_hot_standby). */
  public boolean isInRecovery() {
    return recoveryTest.getAsBoolean();
  }

  /**
   * Replaces the test of {@link #isInRecovery}, which by default holds until writes are allowed.
   */
  public void setRecoveryTest(BooleanSupplier test) {
    recoveryTest = test;
  }

  /** Returns a process id for a thread that has no session, such as a WAL sender. */
  public int allocatePid() {
    try (var _ = lwLock.acquireExclusive()) {
      return advancePid();
    }
  }

  private int advancePid() {
    lastPid = lastPid == Integer.MAX_VALUE ? STARTUP_PID + 1 : lastPid + 1;
    return lastPid;
  }

  /** Returns the connected session with this process id, or null. */
  public @Nullable Session findByPid(int pid) {
    for (Session session : list()) {
      if (session.backend().pid() == pid) {
        return session;
      }
    }
    return null;
  }

  /** The buffer on which replay waits for a cleanup lock, if any. */
  public SharedReference<Buffer> awaitedPin() {
    return awaitedPin;
  }
}

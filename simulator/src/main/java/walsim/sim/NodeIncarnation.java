package walsim.sim;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.check.CommittedDataReader;
import walsim.check.ErrorCheck;
import walsim.check.NodeView;
import walsim.check.WalGeneration;
import walsim.engine.BackendActivity.WaitEvent;
import walsim.engine.ControlFile;
import walsim.engine.Engine;
import walsim.engine.catalog.Subscription;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.Continuation;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.runtime.SharedLong;
import walsim.engine.runtime.SharedReference;
import walsim.engine.runtime.Suspension;
import walsim.engine.settings.Configuration;
import walsim.engine.settings.RecoverySettings;
import walsim.engine.settings.Setting;
import walsim.primary.Primary;
import walsim.scenario.Action;
import walsim.scenario.Outcome;
import walsim.server.LogicalReplication;
import walsim.server.Server;
import walsim.sim.runtime.DiskFullException;
import walsim.sim.runtime.SimRuntime;
import walsim.wal.InputException;
import walsim.wal.MalformedWalException;

/** One run of a simulated node, from its start to its shutdown or crash. */
final class NodeIncarnation {
  private final SimulationContext context;
  private final SimNode node;
  private final SimRuntime runtime;
  private final Server server;
  private final SimServerListener listener;
  private final @Nullable SimWalStream walStream;
  private final SharedReference<Primary> primary;
  private final SharedLong stopping;
  private final SharedReference<SqlException> workerFailure;

  /** The callbacks of unfinished client steps, which run if the node exits first. */
  private final List<Runnable> exitCallbacks = new ArrayList<>();

  /** The number of threads inside {@link #stop}. Each signals {@code stopped} when it returns. */
  private int activeStopCallCount;

  /**
   * The number of running admin tasks. Shutdown waits for 0 before it writes its checkpoint. Each
   * task signals {@code stopped} when it ends.
   */
  private int activeAdminTaskCount;

  private final ConditionVariable stopped;
  private final DeadlockCheck deadlockCheck = new DeadlockCheck();

  NodeIncarnation(
      SimulationContext context,
      SimNode node,
      ControlFile control,
      @Nullable SimWalStream walStream) {
    this.context = context;
    this.node = node;
    this.walStream = walStream;
    this.runtime =
        context
            .runtime()
            .forNode(node.name(), node.remoteActivityEvent(), this::handleUncaughtException);
    this.stopped = runtime.createConditionVariable();
    this.primary = runtime.createSharedReference();
    this.stopping = runtime.createSharedLong(0);
    this.workerFailure = runtime.createSharedReference();
    this.server =
        new Server(
            Engine.create(
                runtime,
                Configuration.load(node.settings(), node.disk(), node.name()),
                control.isStandby()
                    ? node.minRecoveryPointCheck().createCheckedDisk(node.disk())
                    : node.disk()),
            node.name(),
            control,
            node.wal(),
            node.walSender(),
            node.network(),
            name ->
                context
                    .archives()
                    .computeIfAbsent(name, _ -> new SimArchive(context))
                    .openFor(node));
    this.listener = new SimServerListener(context, this);
    server.setListener(listener);
    if (context.probesSnapshots()) {
      listener.attachSnapshotProbe(runtime);
    }
    runtime.setPointListener(this::checkDeadlock);
    engine().log().setSink(message -> node.logLines().addAll(message.format().lines().toList()));
    runtime.startStartupProcess(() -> runThenTerminate(() -> server.run(walStream)));
  }

  private @Nullable Suspension runThenTerminate(Continuation continuation) {
    Suspension suspension = continuation.resume();
    if (suspension != null) {
      return new Suspension(
          suspension.conditionVariable(),
          suspension.condition(),
          suspension.deadline(),
          () -> runThenTerminate(suspension.next()));
    }
    // A caller of stop could otherwise wait for an LWLock of a thread that the exit kills.
    if (activeStopCallCount > 0) {
      stopped.await(() -> activeStopCallCount == 0);
    }
    // The primary has written a shutdown checkpoint, which the slot checks must observe.
    context.runInspection(() -> {
      if (primary() != null) {
        beginCheckpoint().run();
      }
    });
    terminate("");
    return null;
  }

  /**
   * Requests a fast shutdown. This acquires the node's LWLocks on the calling thread, so fault
   * injection waits until it returns.
   */
  void stop() {
    activeStopCallCount++;
    node.disk().setFull(false);
    stopping.set(1);
    if (!context.getScheduler().inspect(this::isTerminated)) {
      server.stop();
      engine().sessions().shutDown();
    }
    activeStopCallCount--;
    stopped.signal();
  }

  /** Whether this run began as a standby with a recovery target. */
  boolean hasRecoveryTarget() {
    return server.control().isStandby() && RecoverySettings.hasTarget(engine().settings());
  }

  /**
   * Whether a recovery target or a target timeline can keep this run from following its upstream.
   */
  boolean mayLeaveUpstream() {
    SimArchive archive = context.archives().get(engine().settings().getText(Setting.RESTORE_FROM));
    return hasRecoveryTarget()
        || !RecoverySettings.followsLatestTimeline(engine().settings())
        || (archive != null && archive.hasHistory());
  }

  /** Runs {@code fault} as one atomic step, unless the node has exited. */
  private void injectFault(String name, Runnable fault) {
    do {
      stopped.await(() -> activeStopCallCount == 0);
      context.runtime().takeGlobalStep(name);
    } while (activeStopCallCount > 0);
    context.runInspection(() -> {
      if (!isTerminated()) {
        fault.run();
      }
    });
  }

  void fillDisk() {
    injectFault("the full disk of " + node.name(), () -> node.disk().setFull(true));
  }

  /** Ends the sessions, and waits for the admin tasks. */
  void stopSessions() {
    engine().sessions().terminateAllAndWait();
    if (activeAdminTaskCount > 0) {
      stopped.await(() -> activeAdminTaskCount == 0);
    }
  }

  /** Simulates a power failure: all threads stop immediately, and unsynced writes are lost. */
  void crash() {
    injectFault(
        "the end of " + node.name(),
        () -> {
          terminate("");
          node.directory().discardUnsyncedWrites();
        });
  }

  /** Simulates a power failure in which a random subset of the unsynced writes is durable. */
  void crashWithTornWrites() {
    injectFault(
        "the end of " + node.name(),
        () -> {
          terminate("");
          node.directory()
              .syncRandomSubset(runtime.createRandom("tear at " + node.wal().flushedLsn()));
          node.directory().discardUnsyncedWrites();
        });
  }

  /**
   * Terminates the node after the uncaught exception {@code cause}. Records a violation, unless it
   * is a {@link DiskFullException}, or an {@link InputException} that malformed WAL did not cause.
   */
  private void handleUncaughtException(Throwable cause) {
    if (cause instanceof DiskFullException) {
      // Only the process exits, so the operating system keeps the WAL that was not synced.
      node.wal().force();
      terminate("");
      return;
    }
    String exitReason =
        cause instanceof InputException || cause instanceof SqlException
            ? String.valueOf(cause.getMessage())
            : cause.toString();
    if (!(cause instanceof InputException) || cause.getCause() instanceof MalformedWalException) {
      context.violations().add(ErrorCheck.NAME, node.name() + " failed: " + exitReason);
    }
    terminate(exitReason);
  }

  private void terminate(String exitReason) {
    context.runAtomically(
        "the end of " + node.name(),
        () -> {
          runtime.kill();
          node.recordExit(exitReason);
          List.copyOf(exitCallbacks).forEach(Runnable::run);
        });
  }

  /**
   * Runs {@code work} as an admin task on a new thread, unless the node is stopping or has exited.
   */
  void spawnAdminTask(String name, Runnable work) {
    if (!context.getScheduler().inspect(() -> isTerminated() || stopping.get() != 0)) {
      activeAdminTaskCount++;
      runtime.spawn(
          name,
          () -> {
            work.run();
            activeAdminTaskCount--;
            stopped.signal();
          });
    }
  }

  /**
   * Runs a client's step on a thread of this node. Calls {@code onExit} if the node exits first.
   */
  void runClient(
      String name,
      Action step,
      Supplier<Outcome> work,
      Consumer<Outcome> onCompletion,
      Runnable onExit) {
    exitCallbacks.add(onExit);
    runtime.startSession(
        name,
        () -> {
          context.getScheduler().events().reportEvent(step);
          Outcome outcome = work.get();
          context.getScheduler().events().reportEvent(outcome);
          onCompletion.accept(outcome);
          exitCallbacks.remove(onExit);
          return null;
        });
  }

  /** The latest non-transient error of a replication worker. */
  SharedReference<SqlException> workerFailure() {
    return workerFailure;
  }

  /** Throws PostgreSQL 15's error until recovery has ended. */
  LogicalReplication getLogicalReplication() {
    if (primary() == null) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED, "logical decoding cannot be used while in recovery");
    }
    return server.replication();
  }

  /**
   * Notifies the slot checks that a checkpoint begins, and returns the callback for its completion.
   * Both must be called within an inspection.
   */
  Runnable beginCheckpoint() {
    WalGeneration walGeneration = requireNonNull(node.lineage().generation());
    List<Runnable> completions =
        node.slotChecks().values().stream()
            .map(check -> check.beginCheckpoint(walGeneration))
            .toList();
    return () -> completions.forEach(Runnable::run);
  }

  /**
   * Returns the enabled subscriptions, or none during recovery. Must be called within an
   * inspection.
   */
  List<Subscription> listEnabledSubscriptions() {
    return primary() == null
        ? List.of()
        : CommittedDataReader.readCatalog(engine())
            .streamEntries(Subscription.class)
            .filter(Subscription::enabled)
            .toList();
  }

  /** Whether a client or a worker waits for {@code event}. Call within an inspection. */
  boolean hasWaitingSession(WaitEvent event) {
    return engine().sessions().list().stream()
        .anyMatch(session -> session.backend().activity().waitEvent() == event);
  }

  SimNode node() {
    return node;
  }

  /** Returns the state that the checks examine. Must be called within an inspection. */
  NodeView createNodeView() {
    return listener.createNodeView();
  }

  SimServerListener listener() {
    return listener;
  }

  Server server() {
    return server;
  }

  Engine engine() {
    return server.engine();
  }

  /** Returns the end of the inserted WAL, or of the replayed WAL during recovery. */
  long getWalEndLsn() {
    Primary current = primary();
    return current == null ? replayedLsn() : current.wal().insertedLsn();
  }

  long replayedLsn() {
    return server.recovery().replayedLsn();
  }

  @Nullable SimWalStream walStream() {
    return walStream;
  }

  /** Returns null until recovery has ended. */
  @Nullable Primary primary() {
    return primary.get();
  }

  void setPrimary(Primary startedPrimary) {
    primary.set(startedPrimary);
  }

  /** Waits for {@link #setPrimary}, which is called shortly after sessions may write. */
  void awaitPrimary() {
    node.remoteActivityEvent().await(() -> context.getScheduler().inspect(() -> primary() != null));
  }

  boolean isStopping() {
    return stopping.get() != 0;
  }

  boolean isTerminated() {
    return node.currentIncarnation() != this;
  }

  DeadlockCheck deadlockCheck() {
    return deadlockCheck;
  }

  private void checkDeadlock(InjectionPoint point) {
    if (point == InjectionPoint.SESSION_DEADLOCKED) {
      context.runInspection(
          () -> deadlockCheck.checkLocks(engine().lockManager().getStatus(), context.violations()));
    }
  }
}

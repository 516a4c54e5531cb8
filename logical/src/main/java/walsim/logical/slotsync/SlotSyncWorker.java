package walsim.logical.slotsync;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.error.ServerMessage;
import walsim.engine.error.SqlException;
import walsim.engine.replication.LogicalSlot;
import walsim.engine.runtime.Continuation;
import walsim.engine.runtime.Suspension;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.logical.protocol.PublisherConnector;

/**
 * The thread that synchronizes a standby's failover slots while sync_replication_slots is on
 * (ReplSlotSyncWorkerMain). Its interval doubles while no slot changes, and after each error.
 */
final class SlotSyncWorker {
  private final Engine engine;
  private final SlotSynchronizer synchronizer;
  private final PublisherConnector connector;
  private final int pid;
  private long intervalNanos = SlotSynchronizer.MIN_INTERVAL_NANOS;

  /** Whether the worker has excluded pg_sync_replication_slots(). */
  private boolean isActive;

  private @Nullable FailoverSlotFetcher fetcher;

  /** The settings of the current round. A reload ends the wait for the next. */
  private Settings settings;

  SlotSyncWorker(Engine engine, SlotSynchronizer synchronizer, PublisherConnector connector) {
    this.engine = engine;
    this.synchronizer = synchronizer;
    this.connector = connector;
    this.pid = engine.sessions().allocatePid();
    this.settings = engine.settings();
  }

  @Nullable Suspension run() {
    return runStep(this::beginRound);
  }

  private @Nullable Suspension runStep(Continuation step) {
    try {
      if (!synchronizer.isStopped()) {
        return step.resume();
      }
    } catch (SqlException error) {
      if (!synchronizer.isStopped()) {
        engine.log().write(ServerMessage.ofError(error));
      }
      deactivate();
      return awaitNextRound(false);
    }
    deactivate();
    return null;
  }

  private Suspension beginRound() {
    settings = engine.settings();
    if (!settings.isOn(Setting.SYNC_REPLICATION_SLOTS)) {
      if (isActive) {
        engine
            .log()
            .write(
                "replication slot synchronization worker will stop because \"sync_replication_slots\" is disabled");
      }
      deactivate();
      return awaitNextRound(false);
    }
    FailoverSlotFetcher.validateSettings(settings);
    if (!isActive) {
      isActive = synchronizer.tryBegin();
      if (!isActive) {
        return awaitNextRound(false);
      }
      engine.log().write("slot sync worker started");
      fetcher = new FailoverSlotFetcher(connector);
    }
    requireNonNull(fetcher).sendRequest(settings);
    return receiveSlots();
  }

  private Suspension receiveSlots() {
    FailoverSlotFetcher current = requireNonNull(fetcher);
    List<LogicalSlot> slots = current.pollResponse();
    if (slots != null) {
      return awaitNextRound(synchronizer.applySlots(slots, pid).hasChanged());
    }
    return new Suspension(
        connector.remoteActivityEvent(),
        () -> current.isReadable() || synchronizer.isStopped(),
        () -> runStep(this::receiveSlots));
  }

  @SuppressWarnings("ReferenceEquality") // Each reload creates an instance.
  private Suspension awaitNextRound(boolean hasChanged) {
    intervalNanos =
        hasChanged
            ? SlotSynchronizer.MIN_INTERVAL_NANOS
            : SlotSynchronizer.computeNextInterval(intervalNanos);
    return new Suspension(
        connector.remoteActivityEvent(),
        () -> synchronizer.isStopped() || engine.settings() != settings,
        engine.runtime().computeDeadline(intervalNanos),
        this::run);
  }

  private void deactivate() {
    if (fetcher != null) {
      fetcher.close();
    }
    fetcher = null;
    if (isActive) {
      synchronizer.end();
    }
    isActive = false;
  }
}

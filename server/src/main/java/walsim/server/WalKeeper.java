package walsim.server;

import java.time.Duration;
import java.time.Instant;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.error.ServerMessage;
import walsim.engine.replication.InvalidationCause;
import walsim.engine.replication.LogicalSlot;
import walsim.engine.replication.SlotState;
import walsim.engine.replication.WalKeepLimits;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.server.archive.Archiver;
import walsim.wal.Lsn;
import walsim.wal.WalLayout;
import walsim.wal.WalStore;

/**
 * Decides which WAL a node still needs, and invalidates the slots that exceed a limit. The owner of
 * the WAL store removes the rest. Thread-safe.
 */
public final class WalKeeper {
  private final Engine engine;
  private final WalStore store;
  private final @Nullable Archiver archiver;

  WalKeeper(Engine engine, WalStore store, @Nullable Archiver archiver) {
    this.engine = engine;
    this.store = store;
    this.archiver = archiver;
  }

  /**
   * Returns the oldest LSN that wal_keep_size, a slot, the archiver or recovery from {@code
   * redoLsn} needs, or {@link Lsn#NONE} if all WAL is kept.
   *
   * @param redoLsn from the control file; a slot that is created later needs no WAL before it
   */
  public long computeRequiredLsn(long redoLsn) {
    Settings settings = engine.settings();
    if (!WalKeepLimits.removesWal(settings)) {
      return Lsn.NONE;
    }
    long keepLsn = new WalKeepLimits(settings, store.layout(), store.flushedLsn()).getKeepLsn();
    if (archiver != null) {
      keepLsn = Math.min(keepLsn, archiver.getOldestRequiredLsn());
    }
    return Math.max(
        Lsn.NONE, Math.min(Math.min(redoLsn, keepLsn), engine.slots().getOldestRestartLsn()));
  }

  /** Applies max_slot_wal_keep_size and idle_replication_slot_timeout after a checkpoint. */
  void invalidateObsoleteSlots(long redoLsn) {
    Settings settings = engine.settings();
    if (settings.get(Setting.MAX_SLOT_WAL_KEEP_SIZE) >= 0) {
      WalLayout layout = store.layout();
      invalidateLaggingSlots(
          Math.min(
              layout.getSegmentStartLsn(layout.getSegmentNumber(redoLsn)),
              new WalKeepLimits(settings, layout, store.flushedLsn()).getSlotLimitLsn()));
    }
    if (settings.isOn(Setting.IDLE_REPLICATION_SLOT_TIMEOUT)) {
      invalidateIdleSlots(Duration.ofNanos(settings.get(Setting.IDLE_REPLICATION_SLOT_TIMEOUT)));
    }
  }

  private void invalidateLaggingSlots(long limitLsn) {
    Predicate<SlotState> isLagging =
        state -> reservesWal(state) && state.slot().restartLsn() < limitLsn;
    for (SlotState state : engine.slots().invalidate(isLagging, InvalidationCause.WAL_REMOVED)) {
      long restartLsn = state.slot().restartLsn();
      logInvalidation(
          state,
          "The slot's restart_lsn %s exceeds the limit by %s bytes."
              .formatted(Lsn.format(restartLsn), limitLsn - restartLsn));
    }
  }

  private void invalidateIdleSlots(Duration timeout) {
    Instant now = engine.runtime().now();
    boolean isInRecovery = engine.sessions().isInRecovery();
    Predicate<SlotState> isIdle =
        state ->
            reservesWal(state)
                && state.owner() == null
                && !(isInRecovery && isSynced(state))
                && !state.inactiveSince().plus(timeout).isAfter(now);
    for (SlotState state : engine.slots().invalidate(isIdle, InvalidationCause.IDLE_TIMEOUT)) {
      logInvalidation(
          state,
          "The slot's idle time of %ss exceeds the configured \"idle_replication_slot_timeout\" duration of %ss."
              .formatted(
                  Duration.between(state.inactiveSince(), now).toSeconds(), timeout.toSeconds()));
    }
  }

  /** A standby's copy of a failover slot is always inactive, and follows the primary's slot. */
  private static boolean isSynced(SlotState state) {
    return state.slot() instanceof LogicalSlot slot && slot.isSynced();
  }

  private static boolean reservesWal(SlotState state) {
    return state.slot().restartLsn() != Lsn.NONE;
  }

  private void logInvalidation(SlotState state, String detail) {
    String subject = "replication slot \"" + state.slot().name() + "\"";
    if (state.owner() != null) {
      engine
          .log()
          .write(
              ServerMessage.ofLog(
                  "terminating process " + state.owner().pid() + " to release " + subject, detail));
    }
    engine.log().write(ServerMessage.ofLog("invalidating obsolete " + subject, detail));
  }
}

package walsim.logical.publish;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.error.ServerMessage;
import walsim.engine.error.Severity;
import walsim.engine.error.SqlState;
import walsim.engine.replication.PhysicalSlot;
import walsim.engine.replication.SlotState;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.engine.settings.SlotNames;
import walsim.wal.Lsn;

/**
 * Keeps one consumer of a failover slot behind the standbys of synchronized_standby_slots
 * (StandbySlotsHaveCaughtup), so that it never has a change that a promoted standby lacks. Not
 * thread-safe.
 */
public final class SynchronizedStandbys {
  private final Engine engine;

  /** The last warning, which is not repeated while the consumer keeps waiting. */
  private @Nullable ServerMessage lastWarning;

  SynchronizedStandbys(Engine engine) {
    this.engine = engine;
  }

  public static List<String> listSlotNames(Settings settings) {
    return SlotNames.parseList(settings.getText(Setting.SYNCHRONIZED_STANDBY_SLOTS));
  }

  /** Returns the first listed slot whose standby has not flushed {@code lsn}. */
  public static Optional<String> findLaggingSlot(Engine engine, long lsn) {
    return listSlotNames(engine.settings()).stream()
        .filter(name -> getFlushedLsn(engine.slots().find(name).orElse(null)) < lsn)
        .findFirst();
  }

  private static long getFlushedLsn(@Nullable SlotState state) {
    return state != null && state.slot() instanceof PhysicalSlot slot && slot.invalidation() == null
        ? slot.restartLsn()
        : Lsn.NONE;
  }

  /**
   * Returns the highest LSN up to {@code lsn} that every listed standby has flushed. Logs a warning
   * if the limit is due to a slot that no standby can advance.
   */
  long limitLsn(long lsn) {
    long limit = lsn;
    ServerMessage warning = null;
    for (String name : listSlotNames(engine.settings())) {
      SlotState state = engine.slots().find(name).orElse(null);
      long flushedLsn = getFlushedLsn(state);
      if (flushedLsn < lsn && warning == null) {
        warning = findWarning(name, state);
      }
      limit = Math.min(limit, flushedLsn);
    }
    if (warning != null && !warning.equals(lastWarning)) {
      engine.log().write(warning);
    }
    lastWarning = warning;
    return limit;
  }

  private static @Nullable ServerMessage findWarning(String name, @Nullable SlotState state) {
    String slot = "replication slot \"" + name + "\"";
    String parameter = "parameter \"" + Setting.SYNCHRONIZED_STANDBY_SLOTS.label() + "\"";
    String subject = slot + " specified in " + parameter;
    String message;
    String remedy;
    if (state == null) {
      message = subject + " does not exist";
      remedy = "Create the " + slot;
    } else if (!(state.slot() instanceof PhysicalSlot)) {
      message = "cannot specify logical " + slot + " in " + parameter;
      remedy = "Name a physical slot";
    } else if (state.slot().invalidation() != null) {
      message = "physical " + subject + " has been invalidated";
      remedy = "Drop and recreate the " + slot;
    } else if (state.owner() == null) {
      message = subject + " does not have active_pid";
      remedy = "Start the standby associated with the " + slot;
    } else {
      return null;
    }
    return new ServerMessage(
        Severity.WARNING,
        SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
        message,
        "Logical replication is waiting on the standby associated with " + slot + ".",
        remedy + ", or amend " + parameter + ".");
  }
}

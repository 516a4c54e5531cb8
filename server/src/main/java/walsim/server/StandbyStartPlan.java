package walsim.server;

import java.util.function.Supplier;
import walsim.engine.ControlFile;
import walsim.engine.runtime.Disk;
import walsim.engine.settings.RecoverySettings;
import walsim.engine.settings.Settings;
import walsim.standby.UpstreamPosition;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.TimelineHistory;
import walsim.wal.WalStore;

/**
 * The changes that make a stopped node a standby of an upstream. Creating a plan validates the
 * upstream and modifies nothing.
 *
 * @param control the node's control file as a standby
 * @param resumeLsn the LSN at which streaming resumes. Local WAL after it lies beyond a timeline
 *     switch point, and is discarded.
 */
public record StandbyStartPlan(ControlFile control, long resumeLsn) {
  /** The state of one of the two nodes. {@code endLsn} is the end of its durable WAL. */
  public record NodeWalState(
      String name, ControlFile control, TimelineHistory history, long endLsn) {}

  /** Returns the plan for a standby that does not stream, which a primary can become too. */
  public static StandbyStartPlan withoutUpstream(NodeWalState local) {
    ControlFile control = local.control;
    return new StandbyStartPlan(
        control.isStandby()
            ? control
            : control.withTimeline(ControlFile.STANDBY).withMinRecoveryLsn(local.endLsn),
        local.endLsn);
  }

  /** Throws {@link InputException} unless the WAL of {@code upstream} continues {@code local}. */
  public static StandbyStartPlan of(NodeWalState local, NodeWalState upstream) {
    ControlFile control = local.control;
    if (!control.isStandby()) {
      if (upstream.history.timeline() <= control.timeline()) {
        throw new InputException(
            local.name
                + " is a primary, and can only follow a node that was promoted after it: start it with \"walsim primary\"");
      }
      control = withoutUpstream(local).control;
    }
    UpstreamPosition.requireCompatibleHistory(
        local.history, upstream.history, control.minRecoveryLsn(), upstream.name);
    if (upstream.history.equals(local.history)
        && upstream.endLsn < local.endLsn
        && !upstream.control.isStandby()) {
      throw new InputException(
          local.name
              + " has WAL up to "
              + Lsn.format(local.endLsn)
              + ", which is ahead of the primary "
              + upstream.name
              + " at "
              + Lsn.format(upstream.endLsn));
    }
    return new StandbyStartPlan(
        control, Math.min(local.endLsn, upstream.history.getEndLsn(local.history.timeline())));
  }

  /**
   * Writes the control file, and then discards the WAL after {@link #resumeLsn}. If {@code
   * settings} name a target timeline, recovery decides what to discard.
   *
   * @param upstreamHistory called only if there is WAL to discard
   */
  public void apply(
      Disk disk, WalStore store, Settings settings, Supplier<TimelineHistory> upstreamHistory) {
    control.write(disk);
    if (resumeLsn < store.flushedLsn() && RecoverySettings.followsLatestTimeline(settings)) {
      store.switchTimeline(upstreamHistory.get());
    }
  }
}

package walsim.server;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.ControlFile;
import walsim.engine.EndOfRecoveryInfo;
import walsim.engine.Engine;
import walsim.engine.replication.StandbyConnections;
import walsim.primary.Primary;
import walsim.primary.xact.DummyProcess;
import walsim.standby.Restartpoints;
import walsim.wal.WalStore;

/** Creates the write path of a {@link Server} during the end of its recovery. */
final class PrimaryStartup implements EndOfRecovery.WriteSteps {
  private final Server server;
  private final Engine engine;
  private final WalStore store;
  private final ControlFile control;
  private final Restartpoints restartpoints;
  private final StandbyConnections standbyConnections;
  private ControlFile primaryControl;
  private @Nullable Primary primary;

  PrimaryStartup(
      Server server, Restartpoints restartpoints, StandbyConnections standbyConnections) {
    this.server = server;
    this.engine = server.engine();
    this.store = server.store();
    this.control = server.control();
    this.restartpoints = restartpoints;
    this.standbyConnections = standbyConnections;
    this.primaryControl = control;
  }

  /** Ends recovery, and returns the write path. Its background threads have not started. */
  Primary endRecovery() {
    EndOfRecovery.run(engine, server.recovery(), this);
    return requireNonNull(primary);
  }

  @Override
  public void selectTimeline(EndOfRecoveryInfo endOfRecovery) {
    primaryControl =
        control.isStandby()
            ? restartpoints.recordPromotion(
                requireNonNull(server.standbyRecovery()).timeline().chooseNewTimeline(),
                endOfRecovery.endLsn())
            : restartpoints.control();
    // After a crash that follows the control file update, the next start creates the timeline.
    if (store.history().timeline() < primaryControl.timeline()) {
      engine.log().write("selected new timeline ID: " + primaryControl.timeline());
      store.switchTimeline(
          store.history().forkAt(endOfRecovery.endLsn(), primaryControl.timeline()));
      engine.log().write("archive recovery complete");
    }
    server.listener().recoveryEnded(endOfRecovery, primaryControl.timeline());
  }

  @Override
  public void logEndOfRecovery(EndOfRecoveryInfo endOfRecovery, List<DummyProcess> prepared) {
    primary =
        new Primary(engine, store, standbyConnections, primaryControl, endOfRecovery, prepared);
    primary.checkpointer().setCompletionAction(server::releaseWal);
    primary.logEndOfRecovery(control.isStandby());
  }

  @Override
  public void allowWrites() {
    requireNonNull(primary).allowWrites();
  }
}

package walsim.server;

import java.util.List;
import walsim.engine.EndOfRecoveryInfo;
import walsim.engine.Engine;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.settings.Variant;
import walsim.primary.xact.DummyProcess;
import walsim.standby.HotStandby;
import walsim.standby.Recovery;

/**
 * Ends recovery in PostgreSQL's order (StartupXLOG), for a server and for offline replay.
 *
 * <ol>
 *   <li>Redo finishes, and the node durably selects the timeline on which it will write.
 *   <li>Each prepared transaction gets its process and locks, and only then does the startup
 *       process release the recovery locks of that transaction.
 *   <li>The end of recovery is logged.
 *   <li>Snapshots start to come from the proc array, and sessions may write.
 *   <li>The startup process discards KnownAssignedXids and its remaining locks.
 * </ol>
 */
public final class EndOfRecovery {
  /** The steps that write WAL or files. Each is called once, in the order of declaration. */
  interface WriteSteps {
    default void selectTimeline(EndOfRecoveryInfo endOfRecovery) {}

    default void logEndOfRecovery(EndOfRecoveryInfo endOfRecovery, List<DummyProcess> prepared) {}

    /** Must switch snapshots from KnownAssignedXids to the proc array. */
    void allowWrites();
  }

  private EndOfRecovery() {}

  /** Performs only the steps that write nothing. Sessions stay read-only. */
  public static void runReadOnly(Engine engine, Recovery recovery) {
    run(engine, recovery, () -> engine.procArray().useRecoveryXids(null));
  }

  static void run(Engine engine, Recovery recovery, WriteSteps steps) {
    EndOfRecoveryInfo endOfRecovery = recovery.finish();
    steps.selectTimeline(endOfRecovery);
    HotStandby standby = recovery.standby();
    steps.logEndOfRecovery(endOfRecovery, DummyProcess.recoverAll(engine, standby));
    if (engine.settings().has(Variant.PROMOTION_EMPTIES_KNOWN_XIDS_EARLY)) {
      standby.shutDown();
      steps.allowWrites();
    } else {
      steps.allowWrites();
      engine.runtime().reachInjectionPoint(InjectionPoint.PROMOTION_RECOVERY_OVER);
      standby.shutDown();
    }
  }
}

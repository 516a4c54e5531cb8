package walsim.primary.xact;

import java.util.ArrayList;
import java.util.List;
import walsim.engine.Engine;
import walsim.engine.lock.LockManager.HandOver;
import walsim.engine.lock.LockMode;
import walsim.engine.lock.LockOwner;
import walsim.engine.lock.LockTag;
import walsim.engine.lock.StartupLocks;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.settings.Settings;
import walsim.engine.settings.Variant;
import walsim.engine.xact.Proc;
import walsim.wal.record.PrepareRecord;

/** Keeps a prepared transaction running and its locks held, without a session. */
public record DummyProcess(PrepareRecord prepare, Proc proc, LockOwner owner) {
  static DummyProcess of(Engine engine, PrepareRecord prepare) {
    var owner =
        new LockOwner(
            "prepared transaction \"" + prepare.gid() + "\"",
            engine.runtime().createConditionVariable());
    engine.lockManager().setXid(owner, prepare.xid());
    return new DummyProcess(prepare, new Proc(engine.runtime(), owner.toString()), owner);
  }

  /**
   * Creates the dummy process of each prepared transaction at the end of recovery
   * (RecoverPreparedTransactions). Its locks are granted without a conflict check, because the
   * startup process may hold them on its behalf. The startup process releases its locks only
   * afterwards, so a lock is briefly held twice, and is never free.
   */
  public static List<DummyProcess> recoverAll(Engine engine, StartupLocks startup) {
    var recovered = new ArrayList<DummyProcess>();
    for (PrepareRecord prepare : engine.preparedTransactions().list()) {
      DummyProcess dummy = of(engine, prepare);
      engine.subtransactions().setTopXid(prepare.subxids(), prepare.xid());
      engine.procArray().addPrepared(dummy.proc, prepare);
      if (engine.settings().has(Variant.PROMOTION_RELEASES_BEFORE_GRANT)) {
        dummy.releaseRecoveryLocks(engine, startup);
        dummy.grantLocks(engine, startup);
      } else {
        dummy.grantLocks(engine, startup);
        dummy.releaseRecoveryLocks(engine, startup);
      }
      recovered.add(dummy);
    }
    return recovered;
  }

  /** Grants the prepared transaction's locks to this process (lock_twophase_recover). */
  private void grantLocks(Engine engine, StartupLocks startup) {
    Settings settings = engine.settings();
    boolean assumesHeld =
        settings.has(Variant.PROMOTION_ASSUMES_LOCKS_HELD) && startup.hasReplayedRunningXacts();
    var handOver =
        new HandOver(
            assumesHeld ? startup.getLockOwner() : null,
            settings.has(Variant.PROMOTION_SPLICES_LOCK_QUEUE));
    for (PrepareRecord.HeldLock lock : prepare.locks()) {
      LockTag tag = LockTag.of(lock);
      LockMode mode = LockMode.of(lock.mode());
      boolean isLogged = tag.isRelation() && mode == LockMode.ACCESS_EXCLUSIVE;
      if (engine.lockManager().recoverLock(owner, tag, mode, isLogged ? handOver : HandOver.NONE)) {
        engine.runtime().reachInjectionPoint(InjectionPoint.PREPARED_LOCK_HELD_TWICE);
      }
    }
    engine.runtime().reachInjectionPoint(InjectionPoint.PREPARED_LOCKS_GRANTED);
  }

  private void releaseRecoveryLocks(Engine engine, StartupLocks startup) {
    startup.releasePreparedLocks(prepare);
    engine.runtime().reachInjectionPoint(InjectionPoint.RECOVERY_LOCKS_RELEASED);
  }
}

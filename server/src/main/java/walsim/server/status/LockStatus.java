package walsim.server.status;

import java.util.ArrayList;
import java.util.List;
import walsim.engine.Engine;
import walsim.engine.lock.LockManager;
import walsim.standby.HotStandby;
import walsim.standby.StandbyState;
import walsim.wal.Xids;

/** A relation lock that a transaction holds. The xid and the OIDs are unsigned. */
public record LockStatus(long xid, long database, long relation, String mode) {
  /** Lists the recovery locks during recovery, and afterwards those of writing transactions. */
  public static List<LockStatus> listLocks(Engine engine, HotStandby standby) {
    var locks = new ArrayList<LockStatus>();
    for (LockManager.Grant grant :
        standby.state() == StandbyState.DISABLED
            ? engine.lockManager().listGrants()
            : standby.locks().listGrants()) {
      if (grant.tag().isRelation() && grant.xid() != Xids.NONE) {
        locks.add(
            new LockStatus(
                Integer.toUnsignedLong(grant.xid()),
                Integer.toUnsignedLong(grant.tag().field1()),
                Integer.toUnsignedLong(grant.tag().field2()),
                grant.mode().label()));
      }
    }
    return locks;
  }
}

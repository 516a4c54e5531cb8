package walsim.engine.replication;

import org.jspecify.annotations.Nullable;
import walsim.engine.settings.SynchronousCommitLevel;
import walsim.wal.Lsn;
import walsim.wal.Xids;

/**
 * A standby's status update.
 *
 * @param feedback null while hot_standby_feedback is on but the standby does not accept queries
 *     yet; the standby's slot then keeps its previous feedback
 */
public record StandbyReply(
    long writtenLsn, long flushedLsn, long appliedLsn, @Nullable Feedback feedback) {
  /**
   * Hot standby feedback. Each xid is {@link Xids#NONE} if there is no such requirement.
   *
   * @param xmin the oldest xid that the standby's queries need
   * @param catalogXmin the oldest xid that its logical slots need in the catalog
   */
  public record Feedback(int xmin, int catalogXmin) {
    /** The feedback of a standby whose hot_standby_feedback is off. */
    public static final Feedback NONE = new Feedback(Xids.NONE, Xids.NONE);

    /** Without a slot, the upstream has one horizon for tables and the catalog. */
    int getOldestXmin() {
      return Xids.getOlder(xmin, catalogXmin);
    }
  }

  /** The state of a connection before its first reply. */
  public static final StandbyReply NONE = new StandbyReply(Lsn.NONE, Lsn.NONE, Lsn.NONE, null);

  /** The reply of a subscriber that has durably applied all WAL before {@code lsn}. */
  public static StandbyReply ofPosition(long lsn) {
    return new StandbyReply(lsn, lsn, lsn, null);
  }

  /** Returns the LSN that a commit at a remote {@code level} waits for. */
  public long getPosition(SynchronousCommitLevel level) {
    return switch (level) {
      case REMOTE_WRITE -> writtenLsn;
      case REMOTE_APPLY -> appliedLsn;
      case OFF, LOCAL, ON -> flushedLsn;
    };
  }
}

package walsim.engine.type;

import java.util.ArrayList;
import java.util.List;
import walsim.wal.ByteWriter;

/**
 * A value of pg_snapshot or txid_snapshot, in 64-bit xids. {@code running} is in ascending order.
 */
public record SnapshotValue(long xmin, long xmax, List<Long> running) {
  private static final int XMIN = 4;
  private static final int XMAX = 12;
  private static final int RUNNING_XIDS = 20;

  public static SnapshotValue of(Datum snapshot) {
    int count = snapshot.getInt32(0);
    snapshot.requireRange(RUNNING_XIDS, (long) Long.BYTES * count);
    var running = new ArrayList<Long>(count);
    for (int index = 0; index < count; index++) {
      running.add(snapshot.getInt64(RUNNING_XIDS + Long.BYTES * index));
    }
    return new SnapshotValue(snapshot.getInt64(XMIN), snapshot.getInt64(XMAX), running);
  }

  public Datum toDatum() {
    var out = new ByteWriter().writeInt32(running.size()).writeInt64(xmin).writeInt64(xmax);
    running.forEach(out::writeInt64);
    return Datum.of(out.toArray());
  }

  /** Whether the transaction had finished when the snapshot was taken. */
  public boolean isVisible(long xid) {
    return Long.compareUnsigned(xid, xmax) < 0 && !running.contains(xid);
  }
}

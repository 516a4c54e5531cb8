package walsim.wal.record;

import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;
import walsim.wal.Lsn;
import walsim.wal.RecordBuilder;
import walsim.wal.RecordType;
import walsim.wal.WalRecord;

/**
 * The identity of the remote transaction that a subscriber's commit or prepare record applied.
 *
 * @param id the id of the subscription's replication origin
 * @param lsn the end LSN of the remote record, from which streaming resumes
 */
public record ReplicationOrigin(int id, long lsn, long time) {
  public static final ReplicationOrigin NONE = new ReplicationOrigin(0, Lsn.NONE, 0);

  /**
   * Sets an origin's progress without a transaction. The LSN may decrease only with {@code force}.
   */
  public record SetRecord(long lsn, int id, boolean force) {
    public static SetRecord of(WalRecord record) {
      ByteReader in = record.main();
      return new SetRecord(in.readInt64(), in.readUint16(), in.readBoolean());
    }

    public RecordBuilder toRecord() {
      return new RecordBuilder(
          RecordType.ORIGIN_SET,
          new ByteWriter().writeInt64(lsn).writeUint16(id).writeBoolean(force).writeZeros(5));
    }
  }
}

package walsim.analysis.forecast;

import walsim.wal.ByteWriter;
import walsim.wal.PostgresVersion;
import walsim.wal.RecordBuilder;
import walsim.wal.RecordType;
import walsim.wal.RelFileLocator;
import walsim.wal.Rmgr;
import walsim.wal.WalRecord;

/** Builds records of any version and opcode, whose main data has the flags of a prune record. */
final class CleanupRecords {
  private static final int INFO_OFFSET = 16;
  private static final int RMGR_OFFSET = 17;

  private CleanupRecords() {}

  static WalRecord createRecord(PostgresVersion version, Rmgr rmgr, int opcode, int flags) {
    ByteWriter mainData =
        new ByteWriter()
            .writeInt32(version == PostgresVersion.V19 ? flags : flags << 8)
            .writeInt32(0);
    var locator = new RelFileLocator(RelFileLocator.DEFAULT_TABLESPACE, 5, 1);
    byte[] bytes =
        new RecordBuilder(RecordType.HEAP_PRUNE, mainData)
            .addBlock(0, locator, 0, false, new byte[0])
            .encode();
    bytes[INFO_OFFSET] = (byte) opcode;
    bytes[RMGR_OFFSET] = (byte) rmgr.id();
    return new WalRecord(version).decode(bytes, 0, 0, bytes.length);
  }
}

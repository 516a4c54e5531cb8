package walsim.analysis.dump;

import walsim.wal.ByteTextBuilder;
import walsim.wal.WalRecord;

/** Formats the record-specific part of a pg_waldump line (rm_desc). */
final class RecordDescriptions {
  private RecordDescriptions() {}

  static void describeRecord(WalRecord record, ValueFormatter values, ByteTextBuilder out) {
    values.setLsn(record.lsn());
    switch (record.kind().rmgr()) {
      case HEAP, HEAP2 -> PageDescriptions.describeHeapRecord(record, values, out);
      case BTREE -> PageDescriptions.describeBtreeRecord(record, values, out);
      case TRANSACTION, STANDBY -> TransactionDescriptions.describeRecord(record, values, out);
      default -> ClusterDescriptions.describeRecord(record, values, out);
    }
  }
}

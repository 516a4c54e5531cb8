package walsim.server.rewind;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import walsim.wal.BlockRef;
import walsim.wal.ForkNumber;
import walsim.wal.ReadableWal;
import walsim.wal.RecordType;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;
import walsim.wal.record.XlogRecords;

/** The blocks of main forks that a range of WAL has changed (extractPageMap). */
final class ChangedBlocks {
  private final Map<RelFileLocator, BitSet> referencedBlocks = new HashMap<>();

  /**
   * The shortest length, in blocks, to which a relation was truncated or created. A later extension
   * adds blocks that no record has to reference.
   */
  private final Map<RelFileLocator, Integer> shortestLengths = new HashMap<>();

  private ChangedBlocks() {}

  /** Reads {@code wal} from {@code fromLsn} to its end. */
  static ChangedBlocks read(ReadableWal wal, long fromLsn) {
    var changes = new ChangedBlocks();
    wal.scan(
        fromLsn,
        record -> {
          changes.addRecord(record);
          return true;
        });
    return changes;
  }

  private void addRecord(WalRecord record) {
    for (BlockRef block : record.listBlocks()) {
      if (block.fork() == ForkNumber.MAIN) {
        referencedBlocks
            .computeIfAbsent(block.locator(), _ -> new BitSet())
            .set(block.blockNumber());
      }
    }
    if (record.type() == RecordType.STORAGE_TRUNCATE) {
      XlogRecords.StorageTruncate truncation = XlogRecords.StorageTruncate.of(record);
      shortestLengths.merge(truncation.locator(), truncation.blocks(), Math::min);
    } else if (record.type() == RecordType.STORAGE_CREATE) {
      XlogRecords.StorageCreate creation = XlogRecords.StorageCreate.of(record);
      if (creation.fork() == ForkNumber.MAIN) {
        shortestLengths.put(creation.locator(), 0);
      }
    }
  }

  boolean contains(RelFileLocator locator, int block) {
    BitSet blocks = referencedBlocks.get(locator);
    return (blocks != null && blocks.get(block))
        || block >= shortestLengths.getOrDefault(locator, Integer.MAX_VALUE);
  }
}

package walsim.analysis.verify;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import walsim.cluster.backup.RelationFileName;
import walsim.wal.BlockRef;
import walsim.wal.ForkNumber;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.RecordType;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.record.XlogRecords;

/**
 * Finds the invalid pages of a backup that redo replaces or removes unread. A page that was written
 * while it was copied is torn, and its full-page image repairs it.
 */
final class ReplacedPageFinder {
  private final Map<RelFileLocator, List<FileCheck>> filesByRelation = new HashMap<>();
  private long lastReplacementLsn;

  private ReplacedPageFinder() {}

  /**
   * Clears each page from {@link FileCheck#invalidPages} that the WAL from {@code startLsn} to
   * {@code endLsn} replaces. It reads the WAL only if there is an invalid page.
   *
   * @return the end of the last record that replaced one; {@link Lsn#NONE} if none did
   */
  static long clearReplacedPages(
      List<FileCheck> files, ReadableWal wal, long startLsn, long endLsn) {
    var finder = new ReplacedPageFinder();
    for (FileCheck file : files) {
      if (file.relationFile != null && file.defect == null && !file.invalidPages.isEmpty()) {
        finder
            .filesByRelation
            .computeIfAbsent(file.relationFile.locator(), _ -> new ArrayList<>())
            .add(file);
      }
    }
    if (!finder.filesByRelation.isEmpty()) {
      wal.scan(
          startLsn,
          record -> {
            finder.observeRecord(record);
            return record.endLsn() < endLsn;
          });
    }
    return finder.lastReplacementLsn;
  }

  private void observeRecord(WalRecord record) {
    for (BlockRef block : record.listBlocks()) {
      if (block.appliesImage() || block.willInit()) {
        long blockNumber = Integer.toUnsignedLong(block.blockNumber());
        clearBlocks(record, block.locator(), block.fork(), blockNumber, blockNumber + 1);
      }
    }
    if (TransactionEndRecord.isCommitOrAbort(record)) {
      TransactionEndRecord.of(record).droppedFiles().forEach(file -> clearRelation(record, file));
    } else if (record.type() == RecordType.STORAGE_TRUNCATE) {
      XlogRecords.StorageTruncate truncate = XlogRecords.StorageTruncate.of(record);
      if ((truncate.flags() & XlogRecords.StorageTruncate.MAIN) != 0) {
        clearBlocks(
            record,
            truncate.locator(),
            ForkNumber.MAIN,
            Integer.toUnsignedLong(truncate.blocks()),
            Long.MAX_VALUE);
      }
    } else if (record.type() == RecordType.DATABASE_DROP) {
      int database = XlogRecords.DatabaseDrop.of(record).database();
      for (RelFileLocator locator : filesByRelation.keySet()) {
        if (locator.database() == database) {
          clearRelation(record, locator);
        }
      }
    }
  }

  private void clearRelation(WalRecord record, RelFileLocator locator) {
    for (ForkNumber fork : ForkNumber.values()) {
      clearBlocks(record, locator, fork, 0, Long.MAX_VALUE);
    }
  }

  private void clearBlocks(
      WalRecord record, RelFileLocator locator, ForkNumber fork, long firstBlock, long endBlock) {
    for (FileCheck file : filesByRelation.getOrDefault(locator, List.of())) {
      RelationFileName name = requireNonNull(file.relationFile);
      int length = file.invalidPages.length();
      int fromIndex = Math.clamp(firstBlock - name.firstBlock(), 0, length);
      int toIndex = Math.clamp(endBlock - name.firstBlock(), 0, length);
      int next = file.invalidPages.nextSetBit(fromIndex);
      if (name.fork() == fork && next >= 0 && next < toIndex) {
        file.invalidPages.clear(fromIndex, toIndex);
        if (fork == ForkNumber.MAIN || fork == ForkNumber.INIT) {
          lastReplacementLsn = record.endLsn();
        }
      }
    }
  }
}

package walsim.standby;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import walsim.engine.page.Page;
import walsim.engine.page.PageEdits;
import walsim.wal.BlockRef;
import walsim.wal.Lsn;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;

/**
 * Counts the records whose pages redo skipped, and checks page consistency. Startup thread only.
 */
public final class PageRedoStatus {
  private static final String MISSING = "page is neither in the base nor in an image";

  private final Map<String, long[]> skipped = new TreeMap<>();
  private final Set<RelFileLocator> staleRelations = new HashSet<>();

  private final InvalidPages invalidPages;
  private final RecoveryListener listener;
  private long lastSkippedLsn;
  private long checkedImageCount;

  PageRedoStatus(RecoveryListener listener, InvalidPages invalidPages) {
    this.invalidPages = invalidPages;
    this.listener = listener;
  }

  void recordMissingPage(WalRecord record, BlockRef block) {
    countSkippedRecord(record, MISSING);
    invalidPages.add(record, block);
  }

  void recordUnsupportedRecord(WalRecord record) {
    countSkippedRecord(record, record.kind().rmgrName() + " pages are not replayed");
    for (BlockRef block : record.listBlocks()) {
      staleRelations.add(block.locator());
    }
  }

  /** {@code previousLsn} is the LSN that the page had before the record with its image. */
  void notifyImageRestored(BlockRef block, long previousLsn) {
    listener.onImageRestored(block, previousLsn);
  }

  /** Propagates the stale state and the skipped pages of {@code source} to {@code copy}. */
  void recordRelationCopy(RelFileLocator source, RelFileLocator copy) {
    invalidPages.copyRelation(source, copy);
    if (isStale(source)) {
      staleRelations.add(copy);
    }
  }

  private void countSkippedRecord(WalRecord record, String reason) {
    if (record.lsn() != lastSkippedLsn) {
      lastSkippedLsn = record.lsn();
      long[] count = skipped.get(reason);
      if (count == null) {
        skipped.put(reason, new long[] {1});
      } else {
        count[0]++;
      }
    }
  }

  /** Compares a page after redo with the image that wal_consistency_checking logged. */
  void checkConsistency(WalRecord record, BlockRef block, Page page) {
    var image = new Page();
    block.restoreImage(image.bytes());
    checkedImageCount++;
    int mismatchOffset = PageEdits.findMaskedMismatch(page, image, block.blockNumber());
    if (mismatchOffset >= 0) {
      listener.onInconsistentPage(
          "inconsistent page found after "
              + record.kind()
              + " at "
              + Lsn.format(record.lsn())
              + ": rel "
              + block.locator()
              + ", block "
              + block.blockNumber()
              + ", byte "
              + mismatchOffset);
    }
  }

  /**
   * Throws {@link walsim.wal.InputException} if WAL referenced a page that the data files lack
   * (XLogCheckInvalidPages).
   */
  public void requireNoneMissing(String directory) {
    invalidPages.requireNone(directory);
  }

  /** Calls {@link #requireNoneMissing}, and makes each later missing page an immediate error. */
  public void requireNoneMissingFromNow(String directory) {
    invalidPages.requireNoneFromNow(directory);
  }

  /** Returns the count of records with a skipped page, by reason. */
  public Map<String, Long> getSkippedCounts() {
    var counts = new LinkedHashMap<String, Long>();
    for (Map.Entry<String, long[]> entry : skipped.entrySet()) {
      counts.put(entry.getKey(), entry.getValue()[0]);
    }
    return counts;
  }

  /** Whether the relation has changes that redo skipped. */
  public boolean isStale(RelFileLocator locator) {
    return staleRelations.contains(locator);
  }

  /** With a base, the relations that still exist and whose records redo has skipped. */
  public Set<RelFileLocator> getSkippedRelations() {
    return invalidPages.getSkippedRelations();
  }

  public long getCheckedImageCount() {
    return checkedImageCount;
  }

  public int getStaleRelationCount() {
    return staleRelations.size();
  }
}

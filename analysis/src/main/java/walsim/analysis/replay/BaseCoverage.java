package walsim.analysis.replay;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import walsim.cluster.backup.BackupManifest;
import walsim.engine.Engine;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.page.Page;
import walsim.engine.page.VisibilityMap;
import walsim.engine.runtime.LWLock;
import walsim.wal.BlockRef;
import walsim.wal.ForkNumber;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;
import walsim.wal.record.XlogRecords;

/**
 * Finds the relation files that a base lacks or has cut short. Redo does not notice them while WAL
 * has an image of each page that it changes: it fills the rest of such a file with zeros.
 */
final class BaseCoverage {
  private final BaseBackupInfo base;
  private final BaseDisk disk;
  private final Engine engine;
  private final BufferPool pool;

  /** The shortest length that WAL has given a relation; 0 if WAL created it. */
  private final Map<RelFileLocator, Integer> shortestLengths = new ConcurrentHashMap<>();

  /** The lowest length that a relation had at the base's checkpoint, inferred from page images. */
  private final Map<RelFileLocator, Integer> minimumLengths = new ConcurrentHashMap<>();

  /** The database directories that WAL filled with a copy of another. */
  private final Set<String> copiedDirectories = ConcurrentHashMap.newKeySet();

  /** For each of those that was copied from an empty or missing directory, that directory. */
  private final Map<String, String> missingSources = new HashMap<>();

  /** Read at its first use. */
  private @Nullable Map<String, BackupManifest.Entry> manifestFiles;

  /** Guards {@link #manifestFiles}, since sessions call {@link #requireRelation} concurrently. */
  private final LWLock manifestLock;

  BaseCoverage(BaseDisk disk, Engine engine) {
    this.base = disk.base();
    this.disk = disk;
    this.engine = engine;
    this.pool = engine.bufferPool();
    this.manifestLock = engine.runtime().createLWLock("manifest");
  }

  /** Takes each record without blocks, before it is replayed. */
  void observeRecord(WalRecord record) {
    switch (record.type()) {
      case STORAGE_CREATE -> {
        XlogRecords.StorageCreate create = XlogRecords.StorageCreate.of(record);
        if (create.fork() == ForkNumber.MAIN) {
          shortestLengths.put(create.locator(), 0);
        }
      }
      case STORAGE_TRUNCATE -> {
        XlogRecords.StorageTruncate truncate = XlogRecords.StorageTruncate.of(record);
        if ((truncate.flags() & XlogRecords.StorageTruncate.MAIN) != 0) {
          shortestLengths.merge(truncate.locator(), truncate.blocks(), Math::min);
        }
      }
      case DATABASE_COPY -> {
        XlogRecords.DatabaseCopy copy = XlogRecords.DatabaseCopy.of(record);
        String source = pool.getDatabaseDirectory(copy.sourceTablespace(), copy.sourceDatabase());
        String target = pool.getDatabaseDirectory(copy.tablespace(), copy.database());
        copiedDirectories.add(target);
        if (engine.disk().list(source).isEmpty()) {
          missingSources.put(target, source);
        }
      }
      case DATABASE_DROP -> {
        XlogRecords.DatabaseDrop drop = XlogRecords.DatabaseDrop.of(record);
        for (int tablespace : drop.tablespaces()) {
          missingSources.remove(pool.getDatabaseDirectory(tablespace, drop.database()));
        }
      }
      default -> {}
    }
  }

  /**
   * Takes the LSN that a page had before the record with its image. If that is before the base's
   * checkpoint, the checkpoint flushed the page, and the base must have it.
   */
  void observeImage(BlockRef block, long previousLsn) {
    if (previousLsn != Lsn.NONE
        && previousLsn <= base.start().lsn()
        && block.fork() == ForkNumber.MAIN) {
      Integer proven = minimumLengths.get(block.locator());
      if (proven == null || proven <= block.blockNumber()) {
        minimumLengths.put(block.locator(), block.blockNumber() + 1);
      }
    }
  }

  /**
   * Refuses the base unless it has each page of a changed relation that WAL did not supply.
   *
   * @param skippedRelations those that WAL changes and redo does not, of which only the file is
   *     required
   * @param useManifest whether to compare with the file sizes in the backup's manifest too
   */
  void requireChangedRelations(Set<RelFileLocator> skippedRelations, boolean useManifest) {
    if (!missingSources.isEmpty()) {
      throw new InputException(
          base.resolve(missingSources.values().iterator().next())
              + " is missing or empty, and the WAL copies that database:"
              + " restore the directory, or use another base");
    }
    for (RelationFork fork : pool.listChangedForks()) {
      int shortest = shortestLengths.getOrDefault(fork.locator(), Integer.MAX_VALUE);
      int retained =
          fork.forkNumber() == ForkNumber.VM && shortest < Integer.MAX_VALUE
              ? VisibilityMap.getMapBlockCount(shortest)
              : shortest;
      if (fork.forkNumber() != ForkNumber.FSM && isFromBase(fork.locator())) {
        requireFork(fork, retained, useManifest ? getManifestLength(fork) : 0);
      }
    }
    for (RelFileLocator locator : skippedRelations) {
      if (isFromBase(locator)) {
        requireFile(pool.getFork(locator, ForkNumber.MAIN));
      }
    }
  }

  /**
   * Refuses the base unless it has each page of a relation that WAL did not supply. A scan would
   * otherwise take a missing or short file for a table with fewer rows.
   */
  void requireRelation(RelFileLocator locator) {
    if (isFromBase(locator)) {
      RelationFork fork = pool.getFork(locator, ForkNumber.MAIN);
      requireFork(
          fork, shortestLengths.getOrDefault(locator, Integer.MAX_VALUE), getManifestLength(fork));
    }
  }

  /** Whether WAL has neither created nor emptied a relation, nor copied its database. */
  private boolean isFromBase(RelFileLocator locator) {
    return shortestLengths.getOrDefault(locator, Integer.MAX_VALUE) > 0
        && !copiedDirectories.contains(
            pool.getDatabaseDirectory(locator.tablespace(), locator.database()));
  }

  private void requireFile(RelationFork fork) {
    if (disk.size(fork.getFilePath(0)) < 0) {
      throw new InputException(
          base.resolve(fork.getFilePath(0))
              + " is missing, and the WAL does not create that relation:"
              + " restore the file, or use a full backup as the base");
    }
  }

  private Map<String, BackupManifest.Entry> getManifestFiles() {
    try (var _ = manifestLock.acquireExclusive()) {
      if (manifestFiles == null) {
        manifestFiles = base.files().readManifest().map(BackupManifest::files).orElse(Map.of());
      }
      return manifestFiles;
    }
  }

  /** The fork's number of pages in the backup's manifest; 0 if it has no entry. */
  private int getManifestLength(RelationFork fork) {
    Map<String, BackupManifest.Entry> files = getManifestFiles();
    int length = 0;
    for (int block = 0; ; block += RelationFork.PAGES_PER_FILE) {
      BackupManifest.Entry entry = files.get(fork.getFilePath(block));
      if (entry == null) {
        return length;
      }
      length = entry.size() == 0 ? length : block + (int) (entry.size() / Page.SIZE);
    }
  }

  /** Only the first {@code retained} pages of the fork can still come from the base. */
  private void requireFork(RelationFork fork, int retained, int manifestLength) {
    boolean main = fork.forkNumber() == ForkNumber.MAIN;
    if (main) {
      requireFile(fork);
    }
    int firstBlockOfFile = 0;
    long size = disk.size(fork.getFilePath(0));
    while (size >= (long) RelationFork.PAGES_PER_FILE * Page.SIZE) {
      firstBlockOfFile += RelationFork.PAGES_PER_FILE;
      size = disk.size(fork.getFilePath(firstBlockOfFile));
    }
    int stored = firstBlockOfFile + (int) (Math.max(0, size) / Page.SIZE);
    int nextFile = firstBlockOfFile + RelationFork.PAGES_PER_FILE;
    int expected =
        Math.max(
            Math.max(manifestLength, main ? minimumLengths.getOrDefault(fork.locator(), 0) : 0),
            disk.size(fork.getFilePath(nextFile)) > 0
                ? nextFile
                : hasPartialPage(fork, stored, size) ? stored + 1 : 0);
    for (int block = stored; block < Math.min(expected, retained); block++) {
      if (block >= pool.getBlockCount(fork) || pool.copyPage(fork, block).isNew()) {
        throw new InputException(
            base.resolve(fork.getFilePath(block))
                + (size < 0 ? " is missing" : " is cut short at " + size + " bytes")
                + ", and no WAL record replaces its page "
                + block
                + ": restore the file, or use another base");
      }
    }
  }

  /** A backup may catch a file while a page of zeros is appended, which is harmless. */
  private boolean hasPartialPage(RelationFork fork, int block, long fileSize) {
    if (fileSize < 0 || fileSize % Page.SIZE == 0) {
      return false;
    }
    byte[] fragment = new byte[(int) (fileSize % Page.SIZE)];
    disk.read(fork.getFilePath(block), RelationFork.getFilePosition(block), fragment);
    return !new Page(Arrays.copyOf(fragment, Page.SIZE)).isAllZeros();
  }
}

package walsim.standby;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.wal.BlockRef;
import walsim.wal.ForkNumber;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;

/**
 * The pages that WAL references and the data files lack (log_invalid_page). Before consistency, a
 * later drop or truncation may remove an entry. Startup thread only.
 */
final class InvalidPages {
  private record Reference(int block, long lsn) {}

  private final BufferPool pool;

  /** The lowest missing page, by fork number and relation. */
  private final Map<ForkNumber, Map<RelFileLocator, Reference>> references =
      new EnumMap<>(ForkNumber.class);

  /** The pages that exist although redo does not maintain them, such as those of a GIN index. */
  private final Map<RelFileLocator, Set<Integer>> skippedPages = new HashMap<>();

  /**
   * The data directory for error messages. It is set at consistency, after which a missing page is
   * an immediate error.
   */
  private @Nullable String consistentDirectory;

  InvalidPages(BufferPool pool) {
    this.pool = pool;
    for (ForkNumber fork : ForkNumber.values()) {
      references.put(fork, new LinkedHashMap<>());
    }
  }

  void add(WalRecord record, BlockRef block) {
    Reference lowest = getReferences(block.fork()).get(block.locator());
    if (lowest == null || Integer.compareUnsigned(block.blockNumber(), lowest.block) < 0) {
      getReferences(block.fork())
          .put(block.locator(), new Reference(block.blockNumber(), record.lsn()));
    }
    if (consistentDirectory != null) {
      requireNone(consistentDirectory);
    }
  }

  /** Reads a page that walsim does not redo, if PostgreSQL's redo would need it from the files. */
  void checkSkippedBlock(WalRecord record, BlockRef block) {
    boolean firstReference =
        block.fork() == ForkNumber.MAIN
            && skippedPages
                .computeIfAbsent(block.locator(), _ -> new HashSet<>())
                .add(block.blockNumber());
    if (firstReference && !block.appliesImage() && !block.willInit()) {
      Buffer buffer =
          pool.pinIfPresent(pool.getFork(block.locator(), ForkNumber.MAIN), block.blockNumber());
      boolean missing = buffer == null || buffer.page().isNew();
      if (buffer != null) {
        buffer.unpin();
      }
      if (missing) {
        add(record, block);
      }
    }
  }

  Set<RelFileLocator> getSkippedRelations() {
    return skippedPages.keySet();
  }

  /** Records that {@code copy} has the skipped pages of {@code source}. */
  void copyRelation(RelFileLocator source, RelFileLocator copy) {
    Set<Integer> pages = skippedPages.get(source);
    if (pages != null) {
      skippedPages.put(copy, new HashSet<>(pages));
    }
  }

  /** Forgets the pages from {@code blockCount} on, which a truncation removes. */
  void forgetFrom(RelFileLocator locator, ForkNumber fork, int blockCount) {
    Reference lowest = getReferences(fork).get(locator);
    if (lowest != null && Integer.compareUnsigned(lowest.block, blockCount) >= 0) {
      getReferences(fork).remove(locator);
    }
  }

  void forgetRelation(RelFileLocator locator) {
    skippedPages.remove(locator);
    for (Map<RelFileLocator, Reference> relations : references.values()) {
      relations.remove(locator);
    }
  }

  void forgetDatabase(int tablespace, int database) {
    Predicate<RelFileLocator> isInDatabase =
        locator -> locator.tablespace() == tablespace && locator.database() == database;
    skippedPages.keySet().removeIf(isInDatabase);
    for (Map<RelFileLocator, Reference> relations : references.values()) {
      relations.keySet().removeIf(isInDatabase);
    }
  }

  private Map<RelFileLocator, Reference> getReferences(ForkNumber fork) {
    return requireNonNull(references.get(fork));
  }

  boolean isEmpty() {
    for (Map<RelFileLocator, Reference> relations : references.values()) {
      if (!relations.isEmpty()) {
        return false;
      }
    }
    return true;
  }

  /** Throws {@link InputException} if any referenced page is missing (XLogCheckInvalidPages). */
  void requireNone(String directory) {
    for (ForkNumber fork : references.keySet()) {
      if (!getReferences(fork).isEmpty()) {
        Map.Entry<RelFileLocator, Reference> first =
            getReferences(fork).entrySet().iterator().next();
        int block = first.getValue().block;
        throw new InputException(
            directory
                + "/"
                + pool.getFork(first.getKey(), fork).getFilePath(Math.max(0, block))
                + " lacks page "
                + Integer.toUnsignedString(block)
                + ", which the WAL record at "
                + Lsn.format(first.getValue().lsn)
                + " changes: restore the file, or use another base");
      }
    }
  }

  /** Calls {@link #requireNone}, and makes each later missing page an immediate error. */
  void requireNoneFromNow(String directory) {
    requireNone(directory);
    consistentDirectory = directory;
  }
}

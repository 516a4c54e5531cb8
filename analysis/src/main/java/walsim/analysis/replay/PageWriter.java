package walsim.analysis.replay;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.page.Page;
import walsim.engine.page.PageChecksum;
import walsim.engine.runtime.live.OutputDirectory;
import walsim.standby.Recovery;
import walsim.wal.ForkNumber;
import walsim.wal.InputException;
import walsim.wal.Lsn;

/** Writes the relations that replay changed, under their paths in a cluster. */
final class PageWriter {
  private final BufferPool pool;
  private final Recovery recovery;
  private final @Nullable BaseDisk baseDisk;
  private long pageCount;
  private long unknownPageCount;

  PageWriter(BufferPool pool, Recovery recovery, @Nullable BaseDisk baseDisk) {
    this.pool = pool;
    this.recovery = recovery;
    this.baseDisk = baseDisk;
  }

  /**
   * Omits free space maps, which are not WAL-logged, and relations with records that redo skipped.
   */
  ReplayResult.WrittenPages writeChangedRelations(Path directory) {
    long fileCount = 0;
    try (var output = new OutputDirectory(directory)) {
      for (RelationFork fork : pool.listChangedForks()) {
        if (fork.forkNumber() != ForkNumber.FSM && !recovery.pages().isStale(fork.locator())) {
          writeFork(fork, output);
          fileCount++;
        }
      }
      output.commit();
    }
    return new ReplayResult.WrittenPages(
        fileCount, pageCount, recovery.pages().getStaleRelationCount(), unknownPageCount);
  }

  private void writeFork(RelationFork fork, OutputDirectory output) {
    output.createFile(fork.getFilePath(0));
    for (int block = 0, blockCount = pool.getBlockCount(fork);
        block < blockCount;
        block++, pageCount++) {
      if (block > 0 && RelationFork.getFilePosition(block) == 0) {
        output.createFile(fork.getFilePath(block));
      }
      Page page = pool.copyPage(fork, block);
      if (baseDisk == null) {
        unknownPageCount += page.isNew() ? 1 : 0;
      } else {
        finishPage(baseDisk, fork, block, page);
      }
      // Zero pages become holes, except the last page of a file, which sets the file's length.
      if (!page.isAllZeros()
          || block == blockCount - 1
          || RelationFork.getFilePosition(block + 1) == 0) {
        output.write(RelationFork.getFilePosition(block), page.bytes());
      }
    }
  }

  /** Verifies a page that may have come from the base, and sets its checksum. */
  private void finishPage(BaseDisk disk, RelationFork fork, int block, Page page) {
    if (page.isNew() && fork.forkNumber() == ForkNumber.VM) {
      disk.requireNotZeroed(fork, block);
    }
    if (Long.compareUnsigned(page.lsn(), recovery.replayedLsn()) > 0) {
      throw new InputException(
          disk.base().resolve(fork.getFilePath(block))
              + " has LSN "
              + Lsn.format(page.lsn())
              + " in block "
              + block
              + ", past the end of replay at "
              + Lsn.format(recovery.replayedLsn())
              + ": the file is newer than the rest of the base, so restore it from the backup");
    }
    if (disk.base().hasChecksums()) {
      PageChecksum.storeChecksum(page, block);
    }
  }
}

package walsim.server.rewind;

import static java.util.Objects.requireNonNullElse;

import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import walsim.engine.buffer.RelationFork;
import walsim.engine.catalog.Table;
import walsim.engine.page.Page;
import walsim.engine.runtime.Disk;
import walsim.server.BaseBackup;
import walsim.wal.RelFileLocator;

/** Makes a target's relation files those of a source, but for the blocks that neither changed. */
final class RelationFileCopier {
  /** The names of a main fork's files: the file number, and the number of the 1 GB segment. */
  private static final Pattern MAIN_FORK_FILE = Pattern.compile("(\\d{1,10})(?:\\.(\\d{1,4}))?");

  private final Disk source;
  private final Disk target;
  private final ChangedBlocks changedBlocks;
  private long copiedBytes;

  private RelationFileCopier(Disk source, Disk target, ChangedBlocks changedBlocks) {
    this.source = source;
    this.target = target;
    this.changedBlocks = changedBlocks;
  }

  /** Returns the number of bytes that were copied. */
  static long copyFiles(Disk source, Disk target, ChangedBlocks changedBlocks) {
    var copier = new RelationFileCopier(source, target, changedBlocks);
    var names = new TreeSet<>(source.list(BaseBackup.RELATION_DIRECTORY));
    names.addAll(target.list(BaseBackup.RELATION_DIRECTORY));
    names.forEach(copier::copyFile);
    return copier.copiedBytes;
  }

  /** Copies other forks whole, since WAL does not reference each page that it changes there. */
  private void copyFile(String name) {
    String path = BaseBackup.RELATION_DIRECTORY + "/" + name;
    long sourceSize = source.size(path);
    if (sourceSize < 0) {
      target.delete(path);
      return;
    }
    Matcher mainFork = MAIN_FORK_FILE.matcher(name);
    int commonBlockCount =
        mainFork.matches() ? (int) (Math.clamp(target.size(path), 0, sourceSize) / Page.SIZE) : 0;
    long commonSize = (long) commonBlockCount * Page.SIZE;
    target.resize(path, commonSize);
    if (commonBlockCount > 0) {
      copyChangedBlocks(path, mainFork, commonBlockCount);
    }
    copiedBytes += source.copy(path, commonSize, target, path) - commonSize;
  }

  private void copyChangedBlocks(String path, Matcher mainFork, int blockCount) {
    var locator =
        new RelFileLocator(
            RelFileLocator.DEFAULT_TABLESPACE,
            Table.DATABASE,
            (int) Long.parseLong(mainFork.group(1)));
    int firstBlock =
        Integer.parseInt(requireNonNullElse(mainFork.group(2), "0")) * RelationFork.PAGES_PER_FILE;
    byte[] page = new byte[Page.SIZE];
    for (int block = firstBlock; block < firstBlock + blockCount; block++) {
      if (changedBlocks.contains(locator, block)) {
        source.read(path, RelationFork.getFilePosition(block), page);
        target.write(path, RelationFork.getFilePosition(block), page);
        copiedBytes += page.length;
      }
    }
  }
}

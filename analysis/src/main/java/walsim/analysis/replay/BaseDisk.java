package walsim.analysis.replay;

import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import walsim.cluster.backup.RelationFileName;
import walsim.engine.buffer.RelationFork;
import walsim.engine.page.Page;
import walsim.engine.page.PageVerifier;
import walsim.engine.runtime.ForwardingReadOnlyDisk;
import walsim.wal.ForkNumber;
import walsim.wal.InputException;

/**
 * The files of a base. Each relation page is verified as it is read. A page that an image replaces
 * is never read, and so may be torn.
 */
final class BaseDisk extends ForwardingReadOnlyDisk {
  /** A file of the base; {@code name} is null unless it belongs to a relation. */
  private record OpenedFile(@Nullable RelationFileName name) {}

  private final BaseBackupInfo base;
  private final boolean ownsFiles;
  private final Map<String, OpenedFile> filesByPath = new ConcurrentHashMap<>();

  /** The error for each invalid visibility map page that was read as zeros, by path and block. */
  private final Map<String, InputException> zeroedMapPages = new ConcurrentHashMap<>();

  /** {@code ownsFiles} says whether {@link #close} closes the backup. */
  BaseDisk(BaseBackupInfo base, boolean ownsFiles) {
    super(base.files());
    this.ownsFiles = ownsFiles;
    this.base = base;
  }

  BaseBackupInfo base() {
    return base;
  }

  @Override
  public void read(String path, long position, byte[] destination) {
    super.read(path, position, destination);
    OpenedFile opened = filesByPath.get(path);
    if (opened == null) {
      opened = new OpenedFile(RelationFileName.parse(path));
      filesByPath.put(path, opened);
    }
    RelationFileName file = opened.name;
    // Redo neither reads nor writes free space maps.
    if (file == null || file.fork() == ForkNumber.FSM) {
      return;
    }
    for (int offset = 0; offset + Page.SIZE <= destination.length; offset += Page.SIZE) {
      int block = file.firstBlock() + (int) ((position + offset) / Page.SIZE);
      byte[] page =
          destination.length == Page.SIZE
              ? destination
              : Arrays.copyOfRange(destination, offset, offset + Page.SIZE);
      Optional<String> defect = PageVerifier.findDefect(new Page(page), block, base.hasChecksums());
      if (defect.isPresent()) {
        var error =
            new InputException(
                base.resolve(path)
                    + " has an invalid page in block "
                    + block
                    + ": "
                    + defect.get()
                    + "; restore the file, or use another base");
        if (file.fork() != ForkNumber.VM) {
          throw error;
        }
        // PostgreSQL's redo reads a map page with RBM_ZERO_ON_ERROR, since it may be torn.
        zeroedMapPages.put(path + "#" + block, error);
        Arrays.fill(destination, offset, offset + Page.SIZE, (byte) 0);
      }
    }
  }

  /** Refuses a visibility map page that was invalid, for a caller that needs its contents. */
  void requireNotZeroed(RelationFork fork, int block) {
    @Nullable InputException error = zeroedMapPages.get(fork.getFilePath(block) + "#" + block);
    if (error != null) {
      throw error;
    }
  }

  @Override
  public void close() {
    if (ownsFiles) {
      super.close();
    }
  }
}

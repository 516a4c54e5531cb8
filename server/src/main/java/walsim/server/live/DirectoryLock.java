package walsim.server.live;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.engine.ControlFile;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.live.DirectoryDisk;
import walsim.wal.DirectoryIdentity;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.OwnerOnlyMode;

/** This process's exclusive ownership of a node's directory, until it is closed or exits. */
final class DirectoryLock implements AutoCloseable {
  /**
   * The byte of the lock file that only a starting node locks. Liveness probes use another byte.
   */
  private static final int OWNERSHIP_BYTE = 0;

  private final NodeDirectory directory;
  private final @Nullable Path outermostCreated;
  private final FileChannel channel;
  private final DirectoryIdentity identity;
  private final PinnedDirectory pinned;
  private @Nullable Set<PosixFilePermission> originalPermissions;
  private boolean nodeIsNew;
  private volatile boolean discarded;

  /** Creates the directory and its parents if they are missing. */
  DirectoryLock(NodeDirectory directory) {
    this.directory = directory;
    this.outermostCreated = directory.findOutermostMissingDirectory().orElse(null);
    this.channel = FileIo.call(() -> lockDirectory(directory));
    this.identity = new DirectoryIdentity(directory.path(), NodeDirectory.LOCK_FILE);
    this.pinned = new PinnedDirectory(directory.path());
  }

  private static FileChannel lockDirectory(NodeDirectory directory) throws IOException {
    Files.createDirectories(directory.path());
    var channel =
        FileChannel.open(
            directory.path().resolve(NodeDirectory.LOCK_FILE),
            StandardOpenOption.CREATE,
            StandardOpenOption.WRITE);
    if (channel.tryLock(OWNERSHIP_BYTE, 1, false) != null) {
      channel.lock(LivenessLock.LOCKED_BYTE, 1, false);
      return channel;
    }
    channel.close();
    throw new InputException(directory + " is in use by another walsim process");
  }

  /** Throws unless the path still resolves to the locked directory (RecheckDataDirLockFile). */
  void requireValid() {
    if (discarded || !identity.isUnchanged()) {
      throw new InputException(
          directory
              + " was moved, replaced or removed while its node was running, so the node stopped"
              + " without a checkpoint: if it was moved, start it again with the new path");
    }
  }

  /** Returns a path to the locked directory that survives a rename. Every write must use it. */
  NodeDirectory getPinnedDirectory() {
    return new NodeDirectory(pinned.getPath());
  }

  /**
   * Replaces the pinned path in {@code failure} by the original one. Required before it is
   * displayed.
   */
  RuntimeException restorePaths(RuntimeException failure) {
    return pinned.restorePaths(failure);
  }

  /** Opens a disk whose operations fail once the lock is no longer valid. */
  Disk openDisk(boolean fsync) {
    return new GuardedDisk(new DirectoryDisk(pinned.getPath(), fsync), this::requireValid);
  }

  /** Clears an unused directory for a new node, and gives it mode 0700 as initdb does. */
  void beginNodeCreation() {
    nodeIsNew = true;
    FileIo.run(this::restrictPermissions);
    getPinnedDirectory().beginNodeCreation();
  }

  private void restrictPermissions() throws IOException {
    try {
      Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(directory.path());
      Files.setPosixFilePermissions(directory.path(), OwnerOnlyMode.DIRECTORY.value());
      originalPermissions = permissions;
    } catch (FileSystemException | UnsupportedOperationException _) {
      // The directory belongs to another user, or its file system has no permissions.
    }
  }

  /**
   * Removes the node if it was created under this lock, with the directories that were created for
   * it. A thread of the node that still runs fails at its next file operation.
   */
  void discardNewNode() {
    if (!nodeIsNew || !identity.isUnchanged()) {
      return;
    }
    discarded = true;
    NodeDirectory pinnedDirectory = getPinnedDirectory();
    FileIo.deleteTree(pinnedDirectory.path().resolve(ControlFile.PATH));
    pinnedDirectory.deleteContents();
    pinnedDirectory.endNodeCreation();
    FileIo.deleteTree(pinnedDirectory.path().resolve(NodeDirectory.LOCK_FILE));
    Set<PosixFilePermission> permissions = originalPermissions;
    if (permissions != null) {
      FileIo.run(() -> Files.setPosixFilePermissions(pinnedDirectory.path(), permissions));
    }
    // Another process may have created a file in a new parent directory.
    for (Path created = directory.path().toAbsolutePath();
        created != null
            && outermostCreated != null
            && created.startsWith(outermostCreated)
            && FileIo.listDirectory(created).isEmpty();
        created = created.getParent()) {
      FileIo.deleteTree(created);
    }
  }

  @Override
  public void close() {
    pinned.close();
    FileIo.run(channel::close);
  }
}

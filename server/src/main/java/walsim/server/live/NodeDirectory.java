package walsim.server.live;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import walsim.engine.ControlFile;
import walsim.engine.replication.SlotFiles;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.live.DirectoryDisk;
import walsim.engine.settings.Configuration;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.server.rewind.Rewind;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.queue.ReadOnlyQueueWal;

/** The layout of a node's data directory, and the checks of its contents and its lock. */
public record NodeDirectory(Path path) {
  static final String LOCK_FILE = "walsim.lock";

  /** Marks a directory without a control file as a partly created node, which may be cleared. */
  private static final String CREATION_MARKER_FILE = "walsim.creating";

  /** Marks a node as a subscriber, and contains its publisher's system identifier. */
  private static final String SUBSCRIBER_FILE = "walsim.subscriber";

  public Path getWalPath() {
    return path.resolve("wal");
  }

  Path getReplyDirectory() {
    return path.resolve("followers");
  }

  Path getConnectionDirectory() {
    return path.resolve("connections");
  }

  Path getRequestDirectory() {
    return path.resolve("requests");
  }

  /** The file with the status at the last clean shutdown. The next start deletes it. */
  public Path getStatusFile() {
    return path.resolve("status.json");
  }

  public boolean isNode() {
    return Files.isRegularFile(path.resolve(ControlFile.PATH));
  }

  /**
   * Whether a node can be created here: the directory is missing, empty, or a partly created node.
   */
  boolean isUnused() {
    return !Files.exists(path)
        || (Files.isDirectory(path)
            && !isNode()
            && (FileIo.listDirectory(path).stream().allMatch(path.resolve(LOCK_FILE)::equals)
                || Files.exists(path.resolve(CREATION_MARKER_FILE))));
  }

  /** Returns the outermost missing directory on {@link #path}, or empty if the path exists. */
  Optional<Path> findOutermostMissingDirectory() {
    Path missing = null;
    for (Path ancestor = path.toAbsolutePath();
        ancestor != null && !Files.exists(ancestor);
        ancestor = ancestor.getParent()) {
      missing = ancestor;
    }
    return Optional.ofNullable(missing);
  }

  /** Returns {@link #path} with all symbolic links resolved, even if it does not exist yet. */
  Path resolveRealPath() {
    Path absolute = path.toAbsolutePath();
    Path existing = findOutermostMissingDirectory().map(Path::getParent).orElse(absolute);
    return FileIo.call(existing::toRealPath).resolve(existing.relativize(absolute)).normalize();
  }

  public void requireNode() {
    if (!isNode()) {
      throw createNotANodeError();
    }
  }

  void requireNodeOrUnused() {
    // In this order, because a concurrent start turns an unused directory into a node.
    if (!isUnused() && !isNode()) {
      throw createNotANodeError();
    }
  }

  void requireSlot(String name) {
    requireNode();
    if (!hasSlot(name)) {
      throw new InputException(path + " has no replication slot \"" + name + "\"");
    }
  }

  /** The name of a subscriber's slot on its publisher, which is unique among subscribers. */
  public static String getSlotName(long subscriberSystemId) {
    return "walsim_" + Long.toUnsignedString(subscriberSystemId);
  }

  /**
   * The name by which an upstream knows this node: its cluster_name, or else its directory's name.
   */
  public String getApplicationName(Settings settings) {
    String clusterName = settings.getText(Setting.CLUSTER_NAME);
    return clusterName.isEmpty()
        ? String.valueOf(path.toAbsolutePath().normalize().getFileName())
        : clusterName;
  }

  public boolean hasSlot(String name) {
    try (Disk disk = new DirectoryDisk(path, false)) {
      return SlotFiles.listSlotNames(disk).contains(name);
    }
  }

  /** Whether a rewind has removed the control file, and has not written the new one. */
  boolean isBeingRewound() {
    return !isNode() && Files.exists(path.resolve(Rewind.MARKER_PATH));
  }

  /** Only its publisher may modify a subscriber's tables and finish its prepared transactions. */
  void requireNotSubscriber() {
    if (isNode() && isSubscriber()) {
      throw new InputException(path + " is a subscriber, and serves only \"walsim subscriber\"");
    }
  }

  void requireSeparateFrom(NodeDirectory upstream) {
    Path localPath = resolveRealPath();
    Path upstreamPath = upstream.resolveRealPath();
    if (localPath.startsWith(upstreamPath) || upstreamPath.startsWith(localPath)) {
      throw new InputException(
          path
              + " cannot follow "
              + upstream
              + ": they are one directory, or one is inside the other");
    }
  }

  private InputException createNotANodeError() {
    if (isBeingRewound()) {
      return new InputException(
          path + " is partly rewound: wait for \"walsim rewind\" to finish, or run it again");
    }
    if (Files.isDirectory(path) && !Files.isExecutable(path)) {
      return new InputException(path + ": permission denied");
    }
    return new InputException(
        path
            + (Files.exists(path)
                ? " is not a walsim node directory: it has no " + ControlFile.PATH
                : " does not exist"));
  }

  public ControlFile readControlFile() {
    try (Disk disk = new DirectoryDisk(path, false)) {
      return ControlFile.read(disk, path.toString());
    }
  }

  /** Opens the WAL read-only, and checks its system identifier against the control file. */
  public ReadOnlyQueueWal readWal() {
    long systemId = readControlFile().systemId();
    ReadOnlyQueueWal wal = ReadOnlyQueueWal.open(getWalPath());
    if (wal.systemId() != systemId) {
      wal.close();
    }
    requireSameSystem(wal.name(), wal.systemId(), path.toString(), systemId);
    return wal;
  }

  public static void requireSameSystem(String first, long firstId, String second, long secondId) {
    if (firstId != secondId) {
      throw new InputException(
          first
              + " belongs to system "
              + Long.toUnsignedString(firstId)
              + ", but "
              + second
              + " to system "
              + Long.toUnsignedString(secondId));
    }
  }

  /**
   * Whether a process holds the directory lock. That process must not call this, because closing
   * the lock file would release the lock.
   */
  public boolean isRunning() {
    return LivenessLock.isHeld(path.resolve(LOCK_FILE));
  }

  public boolean isSubscriber() {
    return Files.exists(path.resolve(SUBSCRIBER_FILE));
  }

  void markAsSubscriberOf(NodeDirectory publisher) {
    FileIo.replaceFile(
        path.resolve(SUBSCRIBER_FILE),
        (Long.toUnsignedString(publisher.readControlFile().systemId()) + "\n").getBytes(UTF_8));
  }

  /** Throws {@link InputException} unless {@code publisher} has the saved system identifier. */
  void requireSubscriberOf(NodeDirectory publisher) {
    String expectedSystemId = String.join("", FileIo.readLines(path.resolve(SUBSCRIBER_FILE)));
    String actualSystemId = Long.toUnsignedString(publisher.readControlFile().systemId());
    if (!expectedSystemId.equals(actualSystemId)) {
      throw new InputException(
          path
              + " subscribes to system "
              + expectedSystemId
              + ", but "
              + publisher
              + " belongs to system "
              + actualSystemId);
    }
  }

  /** Clears an unused directory, and marks it as partly created. Requires the directory lock. */
  void beginNodeCreation() {
    FileIo.run(() -> Files.write(path.resolve(CREATION_MARKER_FILE), new byte[0]));
    FileIo.syncPath(path);
    deleteContents();
  }

  /** Deletes all entries except the lock file and the marker of a partly created node. */
  void deleteContents() {
    for (Path entry : FileIo.listDirectory(path)) {
      if (!entry.endsWith(LOCK_FILE) && !entry.endsWith(CREATION_MARKER_FILE)) {
        FileIo.deleteTree(entry);
      }
    }
  }

  void endNodeCreation() {
    FileIo.deleteTree(path.resolve(CREATION_MARKER_FILE));
  }

  @Override
  public String toString() {
    return path.toString();
  }

  /** Returns {@code settings} overridden by the values that ALTER SYSTEM has stored here. */
  Settings applyStoredSettings(Settings settings) {
    if (!Files.exists(path.resolve(Configuration.FILE_NAME))) {
      return settings;
    }
    try (Disk disk = new DirectoryDisk(path, false)) {
      return Configuration.load(settings, disk, path.toString()).getSettings();
    }
  }
}

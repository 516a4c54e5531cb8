package walsim.cluster.backup;

import java.nio.file.Path;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.PostgresVersion;
import walsim.wal.segment.TablespaceMap;

/** A backup in several tar files, of which only those with a requested path are opened. */
final class TarBackup implements Backup {
  private final Path directory;

  /** The archive of each path. A path that is not a key is in that of its nearest ancestor. */
  private final NavigableMap<String, TarArchive> archivesByPath;

  private final List<TarArchive> archives;

  /** {@code archivesByPath} must contain the root, and only members of {@code archives}. */
  TarBackup(
      Path directory, NavigableMap<String, TarArchive> archivesByPath, List<TarArchive> archives) {
    this.directory = directory;
    this.archivesByPath = archivesByPath;
    this.archives = archives;
  }

  /** Opens the {@code base.tar}, {@code pg_wal.tar} and {@code OID.tar} of pg_basebackup. */
  static TarBackup openBaseBackup(Path directory) {
    var archivesByPath = new TreeMap<String, TarArchive>();
    for (Path file : FileIo.listDirectory(directory)) {
      String name = String.valueOf(file.getFileName());
      if (name.matches("(base|pg_wal|\\d+)" + TarArchive.SUFFIX)) {
        String stem = name.substring(0, name.indexOf('.'));
        String path =
            switch (stem) {
              case "base" -> "";
              case "pg_wal" -> stem;
              default -> TABLESPACE_DIRECTORY + "/" + stem;
            };
        var archive = new TarArchive(file, path.isEmpty() ? "" : path + "/");
        if (archivesByPath.put(path, archive) != null) {
          throw new InputException(
              directory + " has several files for " + stem + ".tar: keep only one of them");
        }
      }
    }
    if (!archivesByPath.containsKey("")) {
      throw new InputException(
          directory.resolve("base.tar") + " is missing: restore it, or use another backup");
    }
    return new TarBackup(directory, archivesByPath, List.copyOf(archivesByPath.values()));
  }

  private TarArchive findArchive(String path) {
    TarArchive archive = archivesByPath.get(path);
    return archive != null
        ? archive
        : findArchive(path.substring(0, Math.max(0, path.lastIndexOf('/'))));
  }

  @Override
  public Path location() {
    return directory;
  }

  @Override
  public Path resolve(String path) {
    return findArchive(path).resolve(path);
  }

  @Override
  public long size(String path) {
    return findArchive(path).getSize(path);
  }

  @Override
  public boolean isDirectory(String path) {
    return path.isEmpty()
        || BackupPaths.hasChildren(archivesByPath.navigableKeySet(), path)
        || findArchive(path).isDirectory(path);
  }

  @Override
  public List<String> list(String path) {
    SortedSet<String> names = BackupPaths.listChildren(archivesByPath.navigableKeySet(), path);
    names.addAll(BackupPaths.listChildren(findArchive(path).listPaths(), path));
    return List.copyOf(names);
  }

  @Override
  public void read(String path, long position, byte[] destination) {
    findArchive(path).read(path, position, destination);
  }

  @Override
  public void prefetchAll() {
    try (var tasks = ParallelTasks.start(archives, () -> TarArchive::listPaths)) {
      tasks.await();
    }
  }

  @Override
  public Optional<BackupManifest> readManifest() {
    return BackupManifestReader.readIfCurrent(directory, this);
  }

  /** The map's locations are those on the original server, and are never accessed. */
  @Override
  public void requireUsable(PostgresVersion version) {
    if (!isFile(TablespaceMap.FILE)) {
      return;
    }
    Path map = resolve(TablespaceMap.FILE);
    byte[] contents = readBounded(TablespaceMap.FILE, TablespaceMap.MAX_FILE_SIZE);
    List<String> storedOids = list(TABLESPACE_DIRECTORY);
    for (String oid : TablespaceMap.parse(map, contents).keySet()) {
      if (!storedOids.contains(oid)) {
        throw new InputException(
            map
                + " has tablespace "
                + oid
                + ", and "
                + directory
                + " has no tar file with it: restore that file, or use another backup");
      }
    }
  }

  @Override
  public void close() {
    archives.forEach(TarArchive::close);
  }
}

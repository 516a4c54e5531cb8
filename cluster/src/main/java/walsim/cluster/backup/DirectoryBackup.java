package walsim.cluster.backup;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import walsim.engine.runtime.ReadOnlyDisk;
import walsim.engine.runtime.live.DirectoryDisk;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.PostgresVersion;
import walsim.wal.RelFileLocator;
import walsim.wal.segment.BackupLabel;
import walsim.wal.segment.TablespaceMap;

/** A data directory, with each tablespace where a map or else its link says. */
final class DirectoryBackup implements Backup {
  private final Path directory;
  private final Map<String, Path> tablespaces;
  private final Path tablespaceSource;
  private final ReadOnlyDisk files = new DirectoryDisk(Path.of(""), false);

  /**
   * @param tablespaces the directory of each mapped tablespace, by OID
   * @param tablespaceSource the file that contains that map
   */
  DirectoryBackup(Path directory, Map<String, Path> tablespaces, Path tablespaceSource) {
    this.directory = directory;
    this.tablespaces = tablespaces;
    this.tablespaceSource = tablespaceSource;
  }

  /** PostgreSQL ignores a {@code tablespace_map} without a {@code backup_label}. */
  static DirectoryBackup open(Path directory) {
    return new DirectoryBackup(
        directory,
        Files.exists(directory.resolve(BackupLabel.FILE))
            ? TablespaceMap.read(directory)
            : Map.of(),
        directory.resolve(TablespaceMap.FILE));
  }

  @Override
  public Path location() {
    return directory;
  }

  @Override
  public Path resolve(String path) {
    if (path.startsWith(TABLESPACE_DIRECTORY + "/")) {
      String[] parts = path.split("/", 3);
      Path tablespace = tablespaces.get(parts[1]);
      if (tablespace != null) {
        return parts.length == 2 ? tablespace : BackupPaths.resolve(tablespace, parts[2]);
      }
    }
    return BackupPaths.resolve(directory, path);
  }

  @Override
  public long size(String path) {
    Path location = resolve(path);
    long size = files.size(location.toString());
    if (size < 0 && !Files.notExists(location) && !Files.exists(location)) {
      throw new UncheckedIOException(new AccessDeniedException(location.toString()));
    }
    return size > 0 && Files.isDirectory(location) ? -1 : size;
  }

  @Override
  public boolean isDirectory(String path) {
    return Files.isDirectory(resolve(path));
  }

  @Override
  public List<String> list(String path) {
    List<String> names = files.list(resolve(path).toString());
    if (!path.equals(TABLESPACE_DIRECTORY)) {
      return names;
    }
    var withMapped = new TreeSet<>(names);
    withMapped.addAll(tablespaces.keySet());
    return List.copyOf(withMapped);
  }

  @Override
  public void read(String path, long position, byte[] destination) {
    files.read(resolve(path).toString(), position, destination);
  }

  /** Uses its own stream, so that threads do not wait for each other's reads. */
  @Override
  public void scanFile(
      String path, byte[] buffer, Predicate<byte[]> isReadAgain, ObjIntConsumer<byte[]> consumer) {
    try (InputStream in = Files.newInputStream(resolve(path))) {
      for (int length; (length = in.readNBytes(buffer, 0, buffer.length)) > 0; ) {
        consumer.accept(buffer, length);
      }
    } catch (IOException e) {
      throw BackupFile.translateReadFailure(resolve(path), e);
    }
  }

  @Override
  public Optional<BackupManifest> readManifest() {
    return BackupManifestReader.readIfCurrent(directory, this);
  }

  @Override
  public void requireUsable(PostgresVersion version) {
    requireStopped();
    requireTablespaces(version);
  }

  /** A lock file that was copied from a running server names another directory, and passes. */
  private void requireStopped() {
    Path lockFile = directory.resolve("postmaster.pid");
    List<String> lines = Files.exists(lockFile) ? FileIo.readLines(lockFile) : List.of();
    if (lines.size() >= 2
        && lines.get(0).matches("\\d{1,9}")
        && ProcessHandle.of(Long.parseLong(lines.get(0))).isPresent()
        && FileIo.call(directory::toRealPath).toString().equals(lines.get(1))) {
      throw new InputException(
          directory
              + " is running as process "
              + lines.get(0)
              + ": stop it, or use a backup of it as the base");
    }
  }

  private void requireTablespaces(PostgresVersion version) {
    var locations = new TreeMap<>(tablespaces);
    for (Path link : FileIo.listDirectory(directory.resolve(TABLESPACE_DIRECTORY))) {
      if (Files.isSymbolicLink(link)) {
        locations.putIfAbsent(
            String.valueOf(link.getFileName()),
            link.resolveSibling(FileIo.call(() -> Files.readSymbolicLink(link))));
      }
    }
    for (Map.Entry<String, Path> tablespace : locations.entrySet()) {
      String oid = tablespace.getKey();
      Path expected =
          tablespace.getValue().resolve(RelFileLocator.getTablespaceDirectoryName(version));
      if (Files.notExists(expected)) {
        throw new InputException(
            expected
                + " does not exist, and "
                + (tablespaces.containsKey(oid)
                    ? tablespaceSource
                    : directory.resolve(TABLESPACE_DIRECTORY).resolve(oid))
                + " has tablespace "
                + oid
                + " there: unpack it into "
                + tablespace.getValue()
                + ", or correct that path");
      }
    }
  }

  @Override
  public void close() {
    files.close();
  }
}

package walsim.cluster.backup;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import walsim.wal.CompressedFiles;
import walsim.wal.FileIo;
import walsim.wal.UnsupportedBackupException;

/** A directory {@code basebackups_005/base_SEGMENT} of WAL-G, with the backup in tar parts. */
record WalgBackup(Path location) implements StoredBackup {
  static final String PARTS_DIRECTORY = "tar_partitions";

  private static final String SENTINEL_SUFFIX = "_backup_stop_sentinel.json";
  private static final String NAME_PREFIX = "base_";

  /** Recognizes a backup by its name. WAL-G writes the sentinel beside it when it is complete. */
  static Optional<WalgBackup> find(Path directory) {
    var backup = new WalgBackup(directory);
    String name = backup.getName();
    return name.startsWith(NAME_PREFIX)
            && name.matches(NAME_PREFIX + "[0-7]\\p{XDigit}{23}(_.*)?")
            && (Files.isDirectory(directory.resolve(PARTS_DIRECTORY)) || !backup.isUnfinished())
        ? Optional.of(backup)
        : Optional.empty();
  }

  boolean isUnfinished() {
    return !Files.exists(getSentinelFile());
  }

  private Path getSentinelFile() {
    return location.resolve("../" + getName() + SENTINEL_SUFFIX).normalize();
  }

  @Override
  public String describeFormat() {
    return "WAL-G";
  }

  @Override
  public Optional<BackupBounds> readRecordedBounds() {
    JsonFields sentinel = JsonFields.read(getSentinelFile());
    if (!sentinel.has("LSN") || !sentinel.has("FinishLSN")) {
      return Optional.empty();
    }
    return Optional.of(
        new BackupBounds(
            sentinel.has("SystemIdentifier") ? sentinel.getBits("SystemIdentifier") : 0,
            sentinel.getBits("LSN"),
            sentinel.getBits("FinishLSN"),
            HexFormat.fromHexDigits(getName(), NAME_PREFIX.length(), NAME_PREFIX.length() + 8)));
  }

  @Override
  public Backup open() {
    JsonFields sentinel = JsonFields.read(getSentinelFile());
    if (sentinel.has("DeltaFrom")) {
      throw createRefusal("is a delta backup");
    }
    NavigableMap<String, TarArchive> parts = listParts();
    var archivesByPath = new TreeMap<String, TarArchive>();
    var unlistedParts = new TreeMap<>(parts);
    Path metadataFile = location.resolve("files_metadata.json");
    JsonFields metadata = Files.exists(metadataFile) ? JsonFields.read(metadataFile) : sentinel;
    if (metadata.has("TarFileSets")) {
      JsonFields fileSets = metadata.getObject("TarFileSets");
      for (String partName : fileSets.listKeys()) {
        List<?> paths = fileSets.has(partName) ? fileSets.getList(partName) : List.of();
        TarArchive part = parts.get(partName);
        if (part == null) {
          throw JsonFields.createDamageError(
              location, "lacks the part " + partName + " that " + metadata.source() + " lists");
        }
        for (Object path : paths) {
          archivesByPath.put(BackupPaths.normalize(String.valueOf(path), metadata.source()), part);
        }
        if (partName.startsWith("part_")) {
          unlistedParts.remove(partName);
        }
      }
    }
    var backup = new TarBackup(location, archivesByPath, List.copyOf(parts.values()));
    try (var tasks =
        ParallelTasks.start(List.copyOf(unlistedParts.values()), () -> TarArchive::listPaths)) {
      tasks.await();
    } catch (RuntimeException e) {
      backup.close();
      throw e;
    }
    // A restore extracts the label and the control file last, so they replace other copies.
    for (boolean numbered : List.of(true, false)) {
      unlistedParts.forEach((name, part) -> {
        if (name.startsWith("part_") == numbered) {
          part.listPaths().forEach(path -> archivesByPath.put(path, part));
        }
      });
    }
    // Every path is a key, so a lookup of a missing one needs no large part.
    archivesByPath.put("", parts.lastEntry().getValue());
    return backup;
  }

  private NavigableMap<String, TarArchive> listParts() {
    var parts = new TreeMap<String, TarArchive>();
    boolean hasReadablePart = false;
    for (Path file : FileIo.listDirectory(location.resolve(PARTS_DIRECTORY))) {
      String name = String.valueOf(file.getFileName());
      if (name.endsWith(".tar.lzo")) {
        throw createRefusal("is an LZO-compressed backup");
      }
      if (name.matches(".*" + TarArchive.SUFFIX)) {
        parts.put(name, new TarArchive(file, ""));
        hasReadablePart = hasReadablePart || beginsWithTarHeader(file);
      }
    }
    if (parts.isEmpty()) {
      throw JsonFields.createDamageError(location.resolve(PARTS_DIRECTORY), "has no tar file");
    }
    if (!hasReadablePart) {
      throw createRefusal(
          "has no part that begins with a tar header, so it is an encrypted backup");
    }
    return parts;
  }

  /** WAL-G does not record that it encrypted a backup. */
  private static boolean beginsWithTarHeader(Path file) {
    try (InputStream in = CompressedFiles.open(file)) {
      byte[] header = in.readNBytes(512);
      return TarArchiveInputStream.matches(header, header.length);
    } catch (AccessDeniedException e) {
      throw new UncheckedIOException(e);
    } catch (IOException _) {
      return false;
    }
  }

  private UnsupportedBackupException createRefusal(String predicate) {
    return new UnsupportedBackupException(
        location
            + " "
            + predicate
            + " of WAL-G, which walsim cannot read: run wal-g backup-fetch DIR "
            + getName()
            + ", and give --base DIR");
  }
}

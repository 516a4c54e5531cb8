package walsim.cluster.backup;

import static java.util.Objects.requireNonNull;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.io.input.BoundedInputStream;
import walsim.wal.CompressedFiles;
import walsim.wal.InputException;
import walsim.wal.PostgresVersion;
import walsim.wal.UnsupportedBackupException;

/**
 * The files of a pgBackRest backup, which may be compressed, bundled, or stored in the earlier
 * backups that it references. A file is decompressed into a temporary file at its first read, and
 * its SHA-1 is verified then.
 */
final class PgBackRestBackup implements Backup {
  private static final String DATA_TARGET = "pg_data";
  private static final int BUFFER_SIZE = 128 << 10;
  private static final long NOT_EXTRACTED = -1;
  private static final Pattern LABEL = Pattern.compile(PgBackRestBackupSet.LABEL);
  private static final Pattern COMPRESSION = Pattern.compile("none|gz|lz4|zst|bz2");

  /** One file. Its monitor is held while it is decompressed. */
  private static final class StoredFile {
    final long size;
    final String sha1;

    /** The path of the file or bundle in the repository. */
    final Path object;

    /** The range in a bundle; the length is -1 for a file that is not bundled. */
    final long offset;

    final long length;

    /** The position of the verified contents in the temporary file. */
    long extractedPosition = NOT_EXTRACTED;

    StoredFile(long size, String sha1, Path object, long offset, long length) {
      this.size = size;
      this.sha1 = sha1;
      this.object = object;
      this.offset = offset;
      this.length = length;
    }
  }

  private final Path directory;
  private final Path manifestFile;
  private final String compression;
  private final Map<String, StoredFile> files = new HashMap<>();

  /** The paths of all files and directories. */
  private final NavigableSet<String> paths = new TreeSet<>();

  private final BackupFile extractedFiles;
  private final AtomicLong extractedSize = new AtomicLong();

  PgBackRestBackup(Path directory, Path stanza, PgBackRestIni manifest) {
    this.directory = directory;
    this.manifestFile = manifest.file();
    JsonFields backup = manifest.getSection("backup");
    if (backup.isTrue("backup-block-incr") || backup.isTrue("backup-bundle-raw")) {
      throw new UnsupportedBackupException(
          directory
              + " is a block-incremental pgBackRest backup (repo-block), which walsim cannot read:"
              + " run pgbackrest restore --set="
              + backup.getString("backup-label", LABEL)
              + " --pg1-path=DIR, and give --base DIR");
    }
    JsonFields options = manifest.getSection("backup:option");
    this.compression =
        options.has("option-compress-type")
            ? options.getString("option-compress-type", COMPRESSION)
            : options.isTrue("option-compress") ? "gz" : "none";
    for (String name : manifest.listKeys("target:path")) {
      paths.add(toDataPath(BackupPaths.normalize(name, manifestFile)));
    }
    for (String key : manifest.listKeys("target:file")) {
      String name = BackupPaths.normalize(key, manifestFile);
      files.put(
          toDataPath(name), describeFile(stanza, name, manifest.getObject("target:file", key)));
    }
    paths.addAll(files.keySet());
    this.extractedFiles = BackupFile.createTemporary();
  }

  private static String toDataPath(String name) {
    return name.equals(DATA_TARGET)
        ? ""
        : name.startsWith(DATA_TARGET + "/") ? name.substring(DATA_TARGET.length() + 1) : name;
  }

  private StoredFile describeFile(Path stanza, String name, JsonFields entry) {
    long size = entry.getCount("size");
    String sha1 = size == 0 ? "" : entry.getString("checksum");
    Path owner =
        entry.has("reference") ? stanza.resolve(entry.getString("reference", LABEL)) : directory;
    if (entry.has("bni")) {
      return new StoredFile(
          size,
          sha1,
          owner.resolve("bundle/" + entry.getCount("bni")),
          entry.getCount("bno", 0),
          entry.getCount("repo-size", size));
    }
    String suffix = compression.equals("none") ? "" : "." + compression;
    return new StoredFile(size, sha1, BackupPaths.resolve(owner, name + suffix), 0, -1);
  }

  @Override
  public Path location() {
    return directory;
  }

  @Override
  public Path resolve(String path) {
    return BackupPaths.resolve(
        path.startsWith(TABLESPACE_DIRECTORY + "/") ? directory : directory.resolve(DATA_TARGET),
        path);
  }

  @Override
  public long size(String path) {
    StoredFile file = files.get(path);
    return file == null ? -1 : file.size;
  }

  @Override
  public boolean isDirectory(String path) {
    return paths.contains(path) && !files.containsKey(path);
  }

  @Override
  public List<String> list(String path) {
    return List.copyOf(BackupPaths.listChildren(paths, path));
  }

  @Override
  public void read(String path, long position, byte[] destination) {
    StoredFile file = files.get(path);
    if (file == null || position >= file.size) {
      Arrays.fill(destination, (byte) 0);
      return;
    }
    synchronized (file) {
      if (file.extractedPosition == NOT_EXTRACTED) {
        byte[] buffer = new byte[(int) Math.min(BUFFER_SIZE, file.size)];
        decompressFile(path, file, buffer, _ -> true, (_, _) -> {});
      }
      extractedFiles.read(file.extractedPosition + position, file.size - position, destination);
    }
  }

  @Override
  public void scanFile(
      String path, byte[] buffer, Predicate<byte[]> isReadAgain, ObjIntConsumer<byte[]> consumer) {
    StoredFile file = requireNonNull(files.get(path));
    synchronized (file) {
      if (file.extractedPosition != NOT_EXTRACTED) {
        Backup.super.scanFile(path, buffer, isReadAgain, consumer);
      } else if (file.size > 0) {
        decompressFile(path, file, buffer, isReadAgain, consumer);
      }
    }
  }

  private void decompressFile(
      String path,
      StoredFile file,
      byte[] buffer,
      Predicate<byte[]> isReadAgain,
      ObjIntConsumer<byte[]> consumer) {
    MessageDigest digest = ChecksumAlgorithm.SHA1.createDigest();
    long position = NOT_EXTRACTED;
    long size = 0;
    try (InputStream in = openFile(path, file)) {
      for (int length;
          size <= file.size && (length = readChunk(path, file, in, buffer)) > 0;
          size += length) {
        if (size == 0 && isReadAgain.test(buffer)) {
          position = extractedSize.getAndAdd(file.size);
        }
        if (position != NOT_EXTRACTED && size + length <= file.size) {
          extractedFiles.write(position + size, buffer, length);
        }
        digest.update(buffer, 0, length);
        consumer.accept(buffer, length);
      }
    } catch (IOException e) {
      throw BackupFile.translateReadFailure(describeObject(path, file), e);
    }
    if (size != file.size || !ChecksumAlgorithm.formatDigest(digest).equals(file.sha1)) {
      throw new InputException(
          describeObject(path, file)
              + " does not have the size and SHA-1 that "
              + manifestFile
              + " records: restore it from another copy, or use another backup");
    }
    file.extractedPosition = position;
  }

  private static int readChunk(String path, StoredFile file, InputStream in, byte[] buffer) {
    try {
      return in.readNBytes(buffer, 0, buffer.length);
    } catch (IOException | RuntimeException e) {
      throw BackupFile.translateReadFailure(describeObject(path, file), e);
    }
  }

  private static String describeObject(String path, StoredFile file) {
    return file.length < 0 ? file.object.toString() : file.object + " (with " + path + ")";
  }

  private InputStream openFile(String path, StoredFile file) {
    try {
      FileChannel channel = FileChannel.open(file.object);
      InputStream stored =
          BoundedInputStream.builder()
              .setInputStream(Channels.newInputStream(channel.position(file.offset)))
              .setMaxCount(file.length)
              .get();
      int bufferSize = (int) Math.clamp(file.size, 1, BUFFER_SIZE);
      return switch (compression) {
        case "gz" ->
            CompressedFiles.decompress(
                new BufferedInputStream(stored, bufferSize), CompressorStreamFactory.GZIP);
        case "lz4" ->
            CompressedFiles.decompress(
                new BufferedInputStream(stored, bufferSize), CompressorStreamFactory.LZ4_FRAMED);
        case "bz2" ->
            CompressedFiles.decompress(
                new BufferedInputStream(stored, bufferSize), CompressorStreamFactory.BZIP2);
        case "zst" -> CompressedFiles.decompress(stored, CompressorStreamFactory.ZSTANDARD);
        default -> stored;
      };
    } catch (IOException | RuntimeException e) {
      throw BackupFile.translateReadFailure(describeObject(path, file), e);
    }
  }

  @Override
  public Optional<BackupManifest> readManifest() {
    var entries = new HashMap<String, BackupManifest.Entry>();
    files.forEach((path, file) -> entries.put(path, new BackupManifest.Entry(file.size, null, "")));
    return Optional.of(new BackupManifest(entries, true, true));
  }

  /** The manifest has the files of each tablespace, and its checksum covers them. */
  @Override
  public void requireUsable(PostgresVersion version) {}

  @Override
  public void close() {
    extractedFiles.close();
  }
}

package walsim.cluster.backup;

import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import walsim.engine.runtime.ReadOnlyDisk;
import walsim.wal.InputException;
import walsim.wal.PostgresVersion;
import walsim.wal.segment.BackupLabel;
import walsim.wal.segment.PgControl;

/**
 * The files of one backup, by the paths that they have in a data directory, such as {@code
 * base/5/16384}. The root is the empty path. Thread-safe.
 *
 * <p>Damage is reported as {@link InputException}. {@link UncheckedIOException} is a failure that
 * says nothing about the backup, such as a denied permission or a full temporary directory.
 */
public interface Backup extends ReadOnlyDisk {
  String TABLESPACE_DIRECTORY = "pg_tblspc";

  /** Opens a plain directory, whatever it contains. */
  static Backup openDirectory(Path directory) {
    return DirectoryBackup.open(directory);
  }

  /** The backup's directory. */
  Path location();

  /** Returns where {@code path} is stored, for messages. The result may lead into an archive. */
  Path resolve(String path);

  boolean isDirectory(String path);

  /** Refuses a cluster that is running, or that lacks one of its tablespaces. */
  void requireUsable(PostgresVersion version);

  /** Reads the list of files that the backup tool recorded; empty if there is none. */
  Optional<BackupManifest> readManifest();

  /** Decompresses in parallel whatever a scan of all files would decompress sequentially. */
  default void prefetchAll() {}

  /**
   * Passes a whole file to {@code consumer}, in chunks that fill {@code buffer} except at the end.
   *
   * @param isReadAgain tests the first chunk, and says whether to retain decompressed contents
   */
  default void scanFile(
      String path, byte[] buffer, Predicate<byte[]> isReadAgain, ObjIntConsumer<byte[]> consumer) {
    long size = size(path);
    for (long position = 0; position < size; position += buffer.length) {
      byte[] chunk = size - position < buffer.length ? new byte[(int) (size - position)] : buffer;
      read(path, position, chunk);
      consumer.accept(chunk, chunk.length);
    }
  }

  default boolean isFile(String path) {
    return size(path) >= 0;
  }

  /** Reads a whole file, and throws {@link InputException} if it exceeds {@code maxSize} bytes. */
  default byte[] readBounded(String path, int maxSize) {
    long size = size(path);
    if (size < 0) {
      throw new InputException(resolve(path) + " is missing: restore it from the backup");
    }
    if (size > maxSize) {
      throw new InputException(
          resolve(path) + " is longer than its limit of " + maxSize + " bytes");
    }
    byte[] contents = new byte[(int) size];
    read(path, 0, contents);
    return contents;
  }

  /** Reads the {@code backup_label}; empty for a copy of a stopped cluster. */
  default Optional<BackupLabel> readLabel() {
    return isFile(BackupLabel.FILE) || list("").contains(BackupLabel.FILE)
        ? Optional.of(
            BackupLabel.parse(
                resolve(BackupLabel.FILE),
                readBounded(BackupLabel.FILE, BackupLabel.MAX_FILE_SIZE)))
        : Optional.empty();
  }

  default PgControl readControlFile(PostgresVersion version) {
    return PgControl.parse(
        resolve(PgControl.FILE), readBounded(PgControl.FILE, PgControl.MAX_FILE_SIZE), version);
  }
}

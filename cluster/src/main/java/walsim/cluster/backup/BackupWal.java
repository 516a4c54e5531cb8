package walsim.cluster.backup;

import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import walsim.wal.FileSource;
import walsim.wal.InputException;
import walsim.wal.ReadableWal;
import walsim.wal.segment.SegmentFile;
import walsim.wal.segment.SegmentFiles;

/** The WAL that a backup contains, in {@code pg_wal.tar} or with its other files. */
public final class BackupWal implements FileSource {
  private static final String DIRECTORY = "pg_wal";

  private final Backup backup;

  private BackupWal(Backup backup) {
    this.backup = backup;
  }

  /** Opens the segments of {@code stored} on the history of {@code timeline}. */
  public static ReadableWal open(StoredBackup stored, int timeline) {
    Backup backup = stored.open();
    try {
      List<Path> files =
          backup.list(DIRECTORY).stream()
              .map(name -> backup.resolve(DIRECTORY + "/" + name))
              .toList();
      if (files.stream().allMatch(file -> SegmentFile.of(file) == null)) {
        throw new InputException(
            stored.location()
                + " is a backup that holds no WAL: give its archive as the WAL, and this directory as --base");
      }
      return new SegmentFiles(
          backup.resolve(DIRECTORY).toString(), files, new BackupWal(backup), timeline);
    } catch (RuntimeException e) {
      backup.close();
      throw e;
    }
  }

  @Override
  public InputStream open(Path file) {
    String path = DIRECTORY + "/" + file.getFileName();
    long size = backup.size(path);
    return new InputStream() {
      private long position;

      @Override
      public int read() {
        byte[] single = new byte[1];
        return read(single, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(single[0]);
      }

      @Override
      public int read(byte[] destination, int offset, int length) {
        if (position >= size) {
          return -1;
        }
        byte[] chunk = new byte[(int) Math.min(length, size - position)];
        backup.read(path, position, chunk);
        System.arraycopy(chunk, 0, destination, offset, chunk.length);
        position += chunk.length;
        return chunk.length;
      }
    };
  }

  @Override
  public void close() {
    backup.close();
  }
}

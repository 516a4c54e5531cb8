package walsim.cluster.backup;

import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import walsim.wal.FileIo;
import walsim.wal.InputException;

/**
 * A file that threads read by position: a stored one, or an unlinked temporary one for decompressed
 * data. It does not read through a channel, which an interrupted reader would close for all.
 */
final class BackupFile implements AutoCloseable {
  private final Path path;
  private final RandomAccessFile file;

  private BackupFile(Path path, String mode) {
    this.path = path;
    this.file = FileIo.call(() -> new RandomAccessFile(path.toFile(), mode));
  }

  static BackupFile open(Path path) {
    return new BackupFile(path, "r");
  }

  /** Creates a file of mode 0600 and unlinks it, so nothing remains however the process ends. */
  static BackupFile createTemporary() {
    Path path = FileIo.call(() -> Files.createTempFile("walsim-backup", null));
    try {
      return new BackupFile(path, "rw");
    } finally {
      FileIo.run(() -> Files.delete(path));
    }
  }

  /**
   * Translates a failure to read or decompress {@code file}. Decompressors report some corrupted
   * input with unchecked exceptions.
   */
  static RuntimeException translateReadFailure(Object file, Exception cause) {
    if (cause instanceof InputException || cause instanceof UncheckedIOException) {
      return (RuntimeException) cause;
    }
    if (cause instanceof AccessDeniedException denied) {
      return new UncheckedIOException(denied);
    }
    String defect =
        cause instanceof NoSuchFileException
            ? " is missing"
            : cause instanceof EOFException
                ? " is truncated"
                : " cannot be read (" + cause.getMessage() + ")";
    return new InputException(
        file + defect + ": restore it from another copy, or use another backup", cause);
  }

  /** The file as a channel, for use before other threads have access to it. */
  FileChannel getChannel() {
    return file.getChannel();
  }

  /** Fills {@code destination} from {@code position}, with zeros after {@code available} bytes. */
  void read(long position, long available, byte[] destination) {
    int length = (int) Math.clamp(available, 0, destination.length);
    if (length > 0) {
      synchronized (this) {
        try {
          file.seek(position);
          file.readFully(destination, 0, length);
        } catch (IOException e) {
          throw FileIo.wrapException(path, e);
        }
      }
    }
    Arrays.fill(destination, length, destination.length, (byte) 0);
  }

  synchronized void write(long position, byte[] source, int length) {
    try {
      file.seek(position);
      file.write(source, 0, length);
    } catch (IOException e) {
      throw FileIo.wrapException(path, e);
    }
  }

  @Override
  public synchronized void close() {
    FileIo.run(path, file::close);
  }
}

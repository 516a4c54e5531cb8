package walsim.wal.queue;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import net.openhft.chronicle.queue.ExcerptAppender;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueue;
import net.openhft.chronicle.wire.DocumentContext;
import org.jspecify.annotations.Nullable;
import walsim.wal.DirectoryIdentity;
import walsim.wal.FileIo;
import walsim.wal.InputException;

/**
 * Appends excerpts to a queue, into disk blocks that are already allocated.
 *
 * <p>Chronicle writes to a memory-mapped sparse file. On a full disk such a write is lost, and the
 * JVM reports the fault asynchronously, possibly after the commit was acknowledged. A write through
 * a channel fails immediately.
 */
final class PreallocatingAppender implements AutoCloseable {
  /** Covers the bytes that Chronicle writes to a file before the first excerpt. */
  private static final int FILE_HEADER_BYTES = 128 << 10;

  private static final int PREALLOCATION_BYTES = 512 << 10;

  /**
   * Kept small: the kernel sizes page cache folios by the write size, and fsync writes whole
   * folios.
   */
  private static final byte[] ZEROS = new byte[16 << 10];

  /** Bytes reserved for Chronicle's own writes: the next excerpt header and one index page. */
  private static final int MARGIN = 64 << 10;

  /** Free bytes required for a new file, whose header Chronicle writes before any preallocation. */
  private static final long MIN_FREE_BYTES = 16 << 20;

  private final Path directory;
  private final DirectoryIdentity identity;
  private final ExcerptAppender appender;

  private @Nullable FileChannel file;
  private long allocatedBytes;

  PreallocatingAppender(SingleChronicleQueue queue) {
    directory = queue.file().toPath();
    identity = new DirectoryIdentity(directory, QueueHeaderValidator.METADATA);
    appender = queue.createAppender();
    appender.singleThreadedCheckDisabled(true);
  }

  /**
   * Checks the free disk space before a queue is opened for writing. Creates {@code directory}, but
   * not its parent.
   */
  static void requireFreeSpace(Path directory) {
    FileIo.createDirectory(directory);
    if (directory.toFile().getUsableSpace() < MIN_FREE_BYTES) {
      throw new InputException(
          "the disk that holds "
              + directory
              + " has less than "
              + (MIN_FREE_BYTES >> 20)
              + " MB free");
    }
  }

  void append(byte[] header, byte[] body, int offset, int length) {
    boolean beginsFile = file == null;
    if (beginsFile) {
      identity.requireUnchanged();
      requireFreeSpace(directory);
    }
    FileIo.run(
        directory,
        () -> {
          try (DocumentContext document = appender.writingDocument()) {
            var bytes = requireNonNull(document.wire()).bytes();
            try {
              preallocateTo(bytes.writePosition() + header.length + length + MARGIN);
              if (beginsFile) {
                identity.requireUnchanged();
              }
            } catch (IOException | InputException e) {
              document.rollbackOnClose();
              throw e;
            }
            bytes.write(header).write(body, offset, length);
          }
        });
  }

  private void preallocateTo(long end) throws IOException {
    if (file == null) {
      file =
          FileChannel.open(
              appender.currentFile().toPath(), StandardOpenOption.READ, StandardOpenOption.WRITE);
      FileIo.allocateBlocks(file, 0, FILE_HEADER_BYTES);
      allocatedBytes = FILE_HEADER_BYTES;
    }
    if (allocatedBytes < end) {
      for (; allocatedBytes < end + PREALLOCATION_BYTES; allocatedBytes += ZEROS.length) {
        FileIo.write(file, ByteBuffer.wrap(ZEROS), allocatedBytes);
      }
    }
  }

  /** The allocated bytes of the current file, which approximate the bytes in use. */
  long allocatedBytes() {
    return allocatedBytes;
  }

  void force() {
    FileChannel current = file;
    if (current != null) {
      FileIo.run(directory, () -> current.force(false));
    }
  }

  /** Closes the current file. The next excerpt must be the first of a new cycle. */
  void closeCurrentFile() {
    if (file != null) {
      FileIo.run(file::close);
    }
    file = null;
    allocatedBytes = 0;
  }

  @Override
  public void close() {
    closeCurrentFile();
    appender.close();
  }
}

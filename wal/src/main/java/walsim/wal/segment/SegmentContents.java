package walsim.wal.segment;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;
import walsim.wal.CompressedFiles;
import walsim.wal.FileIo;
import walsim.wal.FileSource;
import walsim.wal.IncompleteWalException;
import walsim.wal.InputException;
import walsim.wal.WalLayout;

/** The bytes of one segment file. A compressed file is decompressed as a stream. */
final class SegmentContents implements AutoCloseable {
  /** Null if the file is read as a stream. */
  private final @Nullable FileChannel channel;

  private SegmentFile file;
  private @Nullable InputStream stream;
  private long streamOffset;

  SegmentContents(SegmentFile listedFile) {
    this.file = listedFile;
    if (file.kind() == SegmentFile.Kind.UNKNOWN_SUFFIX) {
      throw new IncompleteWalException(
          file.path()
              + " has the unknown suffix \""
              + String.valueOf(file.path().getFileName()).substring(file.name().length())
              + "\", and is the only complete file of its segment: walsim reads "
              + CompressedFiles.FORMATS
              + ", so decompress or rename it, or remove it if it is not WAL");
    }
    try {
      this.channel = file.source().equals(FileSource.FILE_SYSTEM) ? openIfUncompressed() : null;
    } catch (IOException e) {
      throw createReadError(e, 0);
    }
  }

  /** Reads a complete file from {@code decompressed}, which has all of its bytes. */
  SegmentContents(SegmentFile file, byte[] decompressed) {
    this.file = file;
    this.channel = null;
    this.stream = new ByteArrayInputStream(decompressed);
  }

  private @Nullable FileChannel openIfUncompressed() throws IOException {
    FileChannel opened = openFollowingRename(() -> FileChannel.open(file.path()));
    boolean uncompressed = false;
    try {
      ByteBuffer start = ByteBuffer.allocate(Short.BYTES).order(ByteOrder.LITTLE_ENDIAN);
      FileIo.read(opened, start, 0);
      uncompressed =
          PageHeader.isMagic(start.getChar(0)) && !file.path().toString().endsWith(".br");
      return uncompressed ? opened : null;
    } finally {
      if (!uncompressed) {
        opened.close();
      }
    }
  }

  private <T> T openFollowingRename(FileIo.Call<T> open) throws IOException {
    try {
      return open.run();
    } catch (NoSuchFileException _) {
      file = file.resolveRename();
      return open.run();
    }
  }

  SegmentFile file() {
    return file;
  }

  /** Whether the file was read through a slow decompressor, or was prefetched because of one. */
  boolean isSlowToRead() {
    return stream instanceof ByteArrayInputStream
        || (stream != null && CompressedFiles.isSlowDecompressor(stream));
  }

  /** Reads until the buffer is full or the segment ends. */
  void read(ByteBuffer into, long offset) {
    try {
      if (channel != null) {
        FileIo.read(channel, into, offset);
      } else {
        readDecompressed(into, offset);
      }
    } catch (IOException e) {
      // The compressor of a file that is still being written has not finished its stream.
      if (channel != null || !file.isPartial()) {
        throw createReadError(e, stream == null ? offset + into.position() : streamOffset);
      }
      closeStream();
    }
  }

  /**
   * Throws {@link InputException} if a complete file is not {@code segmentSize} bytes long
   * (RestoreArchivedFile). A compressed file is decompressed to its end, which verifies its
   * checksum.
   */
  void requireLength(int segmentSize) {
    if (file.isPartial()) {
      return;
    }
    if (channel == null) {
      read(ByteBuffer.allocate(1), segmentSize);
    }
    long length = channel != null ? FileIo.call(channel::size) : streamOffset;
    if (length > segmentSize) {
      throw new InputException(
          file.path()
              + " is longer than a segment of "
              + segmentSize
              + " bytes: restore it from another copy");
    }
    if (length < segmentSize) {
      throw new IncompleteWalException(
          file.path()
              + " has "
              + length
              + " bytes, and a segment has "
              + segmentSize
              + ": restore it from another copy, or add .partial to its name to read what it has");
    }
  }

  private void readDecompressed(ByteBuffer into, long offset) throws IOException {
    if (stream == null || offset < streamOffset) {
      closeStream();
      streamOffset = 0;
      stream = openFollowingRename(() -> file.source().open(file.path()));
    }
    byte[] page = new byte[WalLayout.PAGE_SIZE];
    while (into.hasRemaining()) {
      boolean skipping = streamOffset < offset;
      int count =
          stream.read(
              page,
              0,
              (int) Math.min(page.length, skipping ? offset - streamOffset : into.remaining()));
      if (count < 0) {
        return;
      }
      into.put(page, 0, skipping ? 0 : count);
      streamOffset += count;
    }
  }

  private InputException createReadError(IOException cause, long offset) {
    String problem = file.path() + " cannot be read at byte " + offset + " of its segment: ";
    if (cause instanceof EOFException) {
      return new IncompleteWalException(
          problem + "the file is truncated; restore it from another copy");
    }
    if (cause instanceof AccessDeniedException) {
      return new InputException(file.path() + ": permission denied", cause);
    }
    return new InputException(
        cause instanceof NoSuchFileException
            ? file.path() + " was listed, but does not exist"
            : problem + cause.getMessage(),
        cause);
  }

  private void closeStream() {
    if (stream != null) {
      FileIo.run(stream::close);
    }
    stream = null;
  }

  @Override
  public void close() {
    closeStream();
    if (channel != null) {
      FileIo.run(channel::close);
    }
  }
}

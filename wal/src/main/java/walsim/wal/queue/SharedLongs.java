package walsim.wal.queue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import walsim.wal.FileIo;

/** An array of longs in a memory-mapped file, each of which one process writes and others read. */
public final class SharedLongs {
  private static final VarHandle LONGS =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final MappedByteBuffer mapped;

  private SharedLongs(MappedByteBuffer mapped) {
    this.mapped = mapped;
  }

  /**
   * Maps {@code count} longs of {@code file}, and creates the file zero-filled if it is missing.
   */
  public static SharedLongs openForWriting(Path file, int count) {
    return FileIo.call(() -> {
      try (var channel =
          FileChannel.open(
              file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
        return openForWriting(file, channel, count);
      }
    });
  }

  /** Maps {@code count} longs of {@code file} through the open {@code channel}. */
  public static SharedLongs openForWriting(Path file, FileChannel channel, int count) {
    FileIo.run(file, () -> FileIo.allocateBlocks(channel, 0, count * Long.BYTES));
    return new SharedLongs(
        FileIo.call(() -> channel.map(FileChannel.MapMode.READ_WRITE, 0, count * 8L)));
  }

  /** Maps {@code file} read-only; empty if it is missing or shorter than {@code count} longs. */
  public static Optional<SharedLongs> openForReading(Path file, int count) {
    return openIfComplete(file, count, FileChannel.MapMode.READ_ONLY, StandardOpenOption.READ);
  }

  /** Like {@link #openForReading}, for a process that writes some of the longs. */
  public static Optional<SharedLongs> openExisting(Path file, int count) {
    return openIfComplete(
        file,
        count,
        FileChannel.MapMode.READ_WRITE,
        StandardOpenOption.READ,
        StandardOpenOption.WRITE);
  }

  private static Optional<SharedLongs> openIfComplete(
      Path file, int count, FileChannel.MapMode mode, StandardOpenOption... options) {
    try (var channel = FileChannel.open(file, options)) {
      return channel.size() < count * 8L
          ? Optional.empty()
          : Optional.of(new SharedLongs(channel.map(mode, 0, count * 8L)));
    } catch (NoSuchFileException _) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public long get(int index) {
    return (long) LONGS.getAcquire(mapped, index * 8);
  }

  public void set(int index, long value) {
    LONGS.setRelease(mapped, index * 8, value);
  }

  public void force() {
    mapped.force();
  }
}

package walsim.wal.segment;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import walsim.wal.CompressedFiles;
import walsim.wal.FileSource;
import walsim.wal.WalLayout;

/**
 * Decompresses the segments ahead of a sequential reader into memory, each on its own thread. It
 * reports no error: the reader then reads that file itself, and names the position of the damage.
 * For the reader's thread only.
 */
final class SegmentPrefetcher {
  private static final int MAX_THREAD_COUNT = 4;

  /** The threads take at most this fraction of the maximum heap. */
  private static final int HEAP_DIVISOR = 4;

  private final SegmentFiles files;
  private final int threadCount;
  private final NavigableMap<Long, CompletableFuture<byte @Nullable []>> pendingSegments =
      new TreeMap<>();
  private final Deque<byte[]> freeBuffers = new ArrayDeque<>();
  private byte @Nullable [] currentBuffer;

  SegmentPrefetcher(SegmentFiles files, int threadCount) {
    this.files = files;
    this.threadCount = threadCount;
  }

  /** Allows each thread two buffers and the largest dictionary. Returns 0 for a small heap. */
  static int computeThreadCount(WalLayout layout) {
    Runtime runtime = Runtime.getRuntime();
    long bytesPerThread = 2L * layout.segmentSize() + CompressedFiles.MEMORY_LIMIT_KB * 1024L;
    return Math.clamp(
        runtime.maxMemory() / HEAP_DIVISOR / bytesPerThread,
        0,
        Math.min(runtime.availableProcessors(), MAX_THREAD_COUNT));
  }

  /**
   * Returns the bytes of {@code segment}, or null unless it was prefetched, intact and slow to
   * decompress. The array is valid until the next call.
   */
  byte @Nullable [] takeSegment(long segment) {
    if (currentBuffer != null) {
      freeBuffers.add(currentBuffer);
    }
    pendingSegments.headMap(segment).clear();
    CompletableFuture<byte @Nullable []> prefetched = pendingSegments.remove(segment);
    currentBuffer = prefetched == null ? null : prefetched.join();
    return currentBuffer;
  }

  /** Starts to decompress the complete files that follow {@code segment}. */
  void prefetchAfter(long segment) {
    for (long next = segment + 1; next <= segment + threadCount; next++) {
      SegmentFile file = files.segments().get(next);
      if (file != null
          && file.kind() == SegmentFile.Kind.COMPLETE
          && file.source().equals(FileSource.FILE_SYSTEM)
          && !pendingSegments.containsKey(next)) {
        byte[] buffer =
            freeBuffers.isEmpty() ? new byte[files.layout().segmentSize()] : freeBuffers.remove();
        pendingSegments.put(
            next,
            CompletableFuture.supplyAsync(
                () -> decompressFile(file, buffer),
                Thread.ofPlatform().daemon().name("wal-decompressor")::start));
      }
    }
  }

  /** Reading up to the end of the stream verifies its checksum. */
  private static byte @Nullable [] decompressFile(SegmentFile file, byte[] buffer) {
    try (InputStream stream = file.source().open(file.path())) {
      return CompressedFiles.isSlowDecompressor(stream)
              && stream.readNBytes(buffer, 0, buffer.length) == buffer.length
              && stream.read() < 0
          ? buffer
          : null;
    } catch (IOException | RuntimeException | OutOfMemoryError _) {
      return null;
    }
  }
}

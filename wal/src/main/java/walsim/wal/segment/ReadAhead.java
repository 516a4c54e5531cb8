package walsim.wal.segment;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.jspecify.annotations.Nullable;
import walsim.wal.WalBatch;
import walsim.wal.WalEnd;
import walsim.wal.WalSource;

/**
 * Reads and checksums segments on a background thread, several batches ahead of the consumer. The
 * consumer reads the first batch itself, so that a lookup of one record starts no thread.
 */
final class ReadAhead implements WalSource {
  private static final int BUFFERS = 8;

  /**
   * A batch, or the end of the WAL if {@code batch} is null. {@code failure} is set if an exception
   * ended it.
   */
  private record Item(@Nullable WalBatch batch, @Nullable Throwable failure) {}

  private final BlockingQueue<Item> readyItems = new ArrayBlockingQueue<>(BUFFERS - 2);
  private final SegmentReader reader;
  private @Nullable Thread thread;
  private boolean readFirstBatch;
  private boolean ended;

  ReadAhead(SegmentReader reader) {
    this.reader = reader;
  }

  /** The ring has a buffer for each queued batch, one being filled and one being consumed. */
  private void produceBatches() {
    byte[][] ring = new byte[BUFFERS][SegmentReader.BUFFER_SIZE];
    try (reader) {
      Item item;
      int slot = 0;
      do {
        try {
          item = new Item(reader.next(ring[slot]), null);
        } catch (RuntimeException | Error e) {
          item = new Item(null, e);
        }
        readyItems.put(item);
        slot = (slot + 1) % BUFFERS;
      } while (item.batch != null);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public @Nullable WalBatch poll() {
    if (ended) {
      return null;
    }
    if (!readFirstBatch) {
      readFirstBatch = true;
      WalBatch first = reader.next(new byte[SegmentReader.BUFFER_SIZE]);
      ended = first == null;
      return first;
    }
    if (thread == null) {
      thread = new Thread(this::produceBatches, "wal-reader");
      thread.setDaemon(true);
      thread.start();
    }
    Item item;
    try {
      item = readyItems.take();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
    ended = item.batch == null;
    if (item.failure instanceof RuntimeException failure) {
      throw failure;
    }
    if (item.failure instanceof Error failure) {
      throw failure;
    }
    return item.batch;
  }

  @Override
  public WalEnd describeEnd(long endLsn) {
    return reader.getEnd();
  }

  @Override
  public void close() {
    if (thread == null) {
      reader.close();
    } else {
      thread.interrupt();
    }
  }
}

package walsim.wal.queue;

import java.nio.file.Files;
import java.nio.file.Path;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueue;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import walsim.wal.FileIo;

/**
 * The writing end of a one-way pipe between two processes. The pipe is a directory of numbered
 * queues: the writer starts a new queue when one is full, and the {@link PipeReader} deletes each
 * queue after reading it. Nothing is fsynced, since a pipe does not outlive its processes.
 */
public final class PipeWriter implements AutoCloseable {
  /** The maximum size of a frame in bytes. */
  public static final int MAX_FRAME = 512 << 10;

  /** The sentinel frame that ends a queue. No data frame may equal it. */
  static final byte[] END_OF_QUEUE_FRAME = {0};

  private static final byte[] EMPTY_HEADER = {};
  private static final int BLOCK_SIZE = 8 << 20;
  private static final long QUEUE_SIZE = 32 << 20;

  private final Path directory;
  private int queueNumber;
  private SingleChronicleQueue queue;
  private PreallocatingAppender appender;

  public PipeWriter(Path directory) {
    this.directory = directory;
    FileIo.createDirectory(directory);
    this.queue = createQueue();
    this.appender = new PreallocatingAppender(queue);
  }

  private SingleChronicleQueue createQueue() {
    PreallocatingAppender.requireFreeSpace(getQueuePath(directory, queueNumber));
    return createBuilder(directory, queueNumber).build();
  }

  static SingleChronicleQueueBuilder createBuilder(Path directory, int number) {
    return ChronicleQueueFactory.createBuilder(getQueuePath(directory, number), () -> 0)
        .blockSize(BLOCK_SIZE);
  }

  static Path getQueuePath(Path directory, int number) {
    return directory.resolve(Integer.toString(number));
  }

  /** The marker file, created after a queue's first frame, when the reader may open the queue. */
  static Path getMarkerPath(Path directory, int number) {
    return getQueuePath(directory, number).resolve("ready");
  }

  public void write(byte[] frame, int length) {
    if (appender.allocatedBytes() > QUEUE_SIZE) {
      appender.append(EMPTY_HEADER, END_OF_QUEUE_FRAME, 0, END_OF_QUEUE_FRAME.length);
      close();
      queueNumber++;
      queue = createQueue();
      appender = new PreallocatingAppender(queue);
    }
    boolean first = appender.allocatedBytes() == 0;
    appender.append(EMPTY_HEADER, frame, 0, length);
    if (first) {
      FileIo.run(() -> Files.createFile(getMarkerPath(directory, queueNumber)));
    }
  }

  /** Whether the reader is more than a whole queue behind. */
  public boolean isCongested() {
    return queueNumber >= 2 && Files.exists(getQueuePath(directory, queueNumber - 2));
  }

  @Override
  public void close() {
    appender.close();
    queue.close();
  }
}

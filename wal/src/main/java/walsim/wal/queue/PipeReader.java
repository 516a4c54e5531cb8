package walsim.wal.queue;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import net.openhft.chronicle.queue.ExcerptTailer;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueue;
import net.openhft.chronicle.wire.DocumentContext;
import org.jspecify.annotations.Nullable;
import walsim.wal.FileIo;

/** Reads the frames of a {@link PipeWriter}, which need not exist yet. Confined to one thread. */
public final class PipeReader implements AutoCloseable {
  private final Path directory;
  private int queueNumber;
  private @Nullable SingleChronicleQueue queue;
  private @Nullable ExcerptTailer tailer;

  public PipeReader(Path directory) {
    this.directory = directory;
  }

  /** Returns the next frame, or null if none is available yet. */
  public byte @Nullable [] poll() {
    byte[] frame = readFrame();
    if (!Arrays.equals(frame, PipeWriter.END_OF_QUEUE_FRAME)) {
      return frame;
    }
    close();
    FileIo.deleteTree(PipeWriter.getQueuePath(directory, queueNumber++));
    return poll();
  }

  private byte @Nullable [] readFrame() {
    if (tailer == null) {
      if (!Files.exists(PipeWriter.getMarkerPath(directory, queueNumber))) {
        return null;
      }
      queue = PipeWriter.createBuilder(directory, queueNumber).readOnly(true).build();
      tailer = queue.createTailer();
      tailer.singleThreadedCheckDisabled(true);
    }
    try (DocumentContext document = tailer.readingDocument()) {
      if (!document.isPresent()) {
        return null;
      }
      var bytes = requireNonNull(document.wire()).bytes();
      byte[] frame = new byte[(int) bytes.readRemaining()];
      bytes.read(frame);
      return frame;
    }
  }

  @Override
  public void close() {
    if (queue != null) {
      queue.close();
    }
    queue = null;
    tailer = null;
  }
}

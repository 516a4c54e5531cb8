package walsim.server.live;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.NodeRuntime;
import walsim.logical.protocol.Channel;
import walsim.logical.protocol.LogicalMessage;
import walsim.logical.protocol.MessageReader;
import walsim.logical.protocol.MessageWriter;
import walsim.wal.ByteWriter;
import walsim.wal.queue.PipeReader;
import walsim.wal.queue.PipeWriter;

/**
 * One end of a logical replication connection between two processes: one pipe for each direction.
 */
final class PipeChannel implements Channel {
  private static final int FRAME_SIZE = PipeWriter.MAX_FRAME / 8;
  private static final long PROBE_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private final NodeRuntime runtime;
  private final PinnedDirectory connection;
  private final Path outgoing;
  private final PipeReader reader;
  private final BooleanSupplier isPeerAlive;
  private final Runnable onClose;
  private final MessageWriter unsent = new MessageWriter();
  private final Deque<LogicalMessage> received = new ArrayDeque<>();
  private @Nullable PipeWriter writer;
  private long nextProbeNanos;
  private boolean connectionLost;

  /**
   * Pins {@code connection}, the directory of both pipes, because Chronicle recreates the missing
   * parents of a queue file that it begins.
   */
  PipeChannel(
      NodeRuntime runtime,
      Path connection,
      String incomingPipe,
      String outgoingPipe,
      BooleanSupplier isPeerAlive,
      Runnable onClose) {
    this.runtime = runtime;
    this.connection = new PinnedDirectory(connection);
    this.outgoing = this.connection.getPath().resolve(outgoingPipe);
    this.reader = new PipeReader(this.connection.getPath().resolve(incomingPipe));
    this.isPeerAlive = isPeerAlive;
    this.onClose = onClose;
  }

  @Override
  public void send(LogicalMessage message) {
    unsent.write(message);
    if (unsent.getBuffer().length() >= FRAME_SIZE) {
      flush();
    }
  }

  @Override
  public void flush() {
    ByteWriter frame = unsent.getBuffer();
    if (frame.length() > 0 && !connectionLost) {
      try {
        writer = writer != null ? writer : new PipeWriter(outgoing);
        writer.write(frame.array(), frame.length());
      } catch (RuntimeException e) {
        handlePipeFailure(e);
      }
    }
    frame.clear();
  }

  @Override
  public @Nullable LogicalMessage poll() {
    if (isReadable() && received.isEmpty()) {
      throw Channel.createConnectionLostError();
    }
    return received.poll();
  }

  /**
   * Probes the peer before it reads, so that a frame written just before the peer's exit is
   * received.
   */
  @Override
  public boolean isReadable() {
    if (received.isEmpty()) {
      if (!connectionLost && runtime.nanoTime() >= nextProbeNanos) {
        nextProbeNanos = runtime.computeDeadline(PROBE_INTERVAL_NANOS);
        connectionLost = !isPeerAlive.getAsBoolean();
      }
      try {
        byte[] frame = reader.poll();
        if (frame != null) {
          received.addAll(MessageReader.read(frame));
        }
      } catch (RuntimeException e) {
        handlePipeFailure(e);
      }
    }
    return connectionLost || !received.isEmpty();
  }

  /** The pipes are in the publisher's directory, so they fail when that is removed. */
  private void handlePipeFailure(RuntimeException failure) {
    connectionLost = !isPeerAlive.getAsBoolean();
    if (!connectionLost) {
      throw connection.restorePaths(failure);
    }
  }

  @Override
  public boolean isOpen() {
    return isPeerAlive.getAsBoolean();
  }

  @Override
  public boolean isCongested() {
    return writer != null && writer.isCongested();
  }

  @Override
  public void close() {
    reader.close();
    if (writer != null) {
      writer.close();
    }
    connection.close();
    onClose.run();
  }
}

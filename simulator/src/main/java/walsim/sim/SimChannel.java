package walsim.sim;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.SharedLong;
import walsim.logical.protocol.Channel;
import walsim.logical.protocol.LogicalMessage;

/**
 * One end of a logical replication connection. Messages that were flushed before it was closed are
 * still received.
 */
final class SimChannel implements Channel {
  /** The number of unread messages above which a sender pauses. */
  private static final int CONGESTION_THRESHOLD = 1000;

  /**
   * One direction of a channel. Each read or write also accesses {@code version}, which makes it a
   * scheduling point.
   */
  private static final class Pipe {
    final Deque<LogicalMessage> messages = new ArrayDeque<>();
    final SharedLong version;
    final ConditionVariable readerEvent;
    final Consumer<LogicalMessage> observer;
    boolean closed;

    Pipe(NodeRuntime runtime, ConditionVariable readerEvent, Consumer<LogicalMessage> observer) {
      this.observer = observer;
      this.version = runtime.createSharedLong(0);
      this.readerEvent = readerEvent;
    }
  }

  private final Pipe in;
  private final Pipe out;
  private final List<LogicalMessage> unflushed = new ArrayList<>();
  private final Deque<LogicalMessage> received = new ArrayDeque<>();

  private SimChannel(Pipe in, Pipe out) {
    this.in = in;
    this.out = out;
  }

  /** Creates the subscriber's end. Each event is signalled when its node has input to read. */
  SimChannel(
      NodeRuntime runtime,
      ConditionVariable localEvent,
      ConditionVariable peerEvent,
      ConnectionObserver observer) {
    this(
        new Pipe(runtime, localEvent, observer::observeResponse),
        new Pipe(runtime, peerEvent, observer::observeRequest));
  }

  SimChannel createPeerEnd() {
    return new SimChannel(out, in);
  }

  @Override
  public void send(LogicalMessage message) {
    unflushed.add(message);
  }

  @Override
  public void flush() {
    if (!unflushed.isEmpty()) {
      out.version.add(1);
      if (!out.closed) {
        unflushed.forEach(out.observer);
        out.messages.addAll(unflushed);
        out.readerEvent.signal();
      }
      unflushed.clear();
    }
  }

  @Override
  public @Nullable LogicalMessage poll() {
    if (received.isEmpty()) {
      in.version.get();
      if (in.messages.size() > CONGESTION_THRESHOLD) {
        in.version.add(1);
        out.readerEvent.signal();
      }
      received.addAll(in.messages);
      in.messages.clear();
      if (received.isEmpty() && in.closed) {
        throw Channel.createConnectionLostError();
      }
    }
    return received.poll();
  }

  @Override
  public boolean isReadable() {
    if (received.isEmpty()) {
      in.version.get();
    }
    return !received.isEmpty() || !in.messages.isEmpty() || in.closed;
  }

  @Override
  public boolean isOpen() {
    in.version.get();
    return !in.closed;
  }

  /** Only the reader can end a congestion, so the result false needs no scheduling point. */
  @Override
  public boolean isCongested() {
    if (out.messages.size() > CONGESTION_THRESHOLD) {
      out.version.get();
    }
    return out.messages.size() > CONGESTION_THRESHOLD;
  }

  @Override
  public void close() {
    out.version.add(1);
    out.closed = true;
    out.readerEvent.signal();
  }

  /** Closes both ends. Must be called within an atomic step. */
  void closeBothEnds() {
    close();
    createPeerEnd().close();
  }

  boolean isClosed() {
    return in.closed && out.closed;
  }
}

package walsim.logical.subscribe;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import walsim.engine.Backend;
import walsim.engine.error.SqlException;
import walsim.engine.runtime.ConditionVariable;
import walsim.logical.protocol.Channel;
import walsim.logical.protocol.LogicalMessage;
import walsim.logical.protocol.PublisherConnector;
import walsim.wal.Lsn;

/** A session's connection to a publisher. Terminating the session interrupts any wait. */
final class PublisherConnection implements AutoCloseable {
  private final Channel channel;
  private final ConditionVariable remoteActivityEvent;
  private final Backend backend;

  PublisherConnection(PublisherConnector connector, String publisher, Backend backend) {
    this.channel = connector.connect(publisher);
    this.remoteActivityEvent = connector.remoteActivityEvent();
    this.backend = backend;
  }

  void send(LogicalMessage message) {
    channel.send(message);
    channel.flush();
  }

  /** Sends {@code request}, and returns the LSN in the response. */
  long sendRequest(LogicalMessage request) {
    return sendRequest(request, _ -> {});
  }

  long sendRequest(LogicalMessage request, Consumer<LogicalMessage> partConsumer) {
    send(request);
    while (true) {
      LogicalMessage response = receive();
      if (response instanceof LogicalMessage.Done done) {
        return done.lsn();
      }
      partConsumer.accept(response);
    }
  }

  LogicalMessage receive() {
    for (LogicalMessage message = poll(); ; message = poll()) {
      if (message != null) {
        return message;
      }
      if (!backend.awaitUnlessTerminated(remoteActivityEvent, channel::isReadable)) {
        backend.checkInterrupts();
      }
    }
  }

  /**
   * Returns the next message or null, and throws an error that the publisher sent. A shutdown of
   * the publisher is reported as a lost connection.
   */
  @Nullable LogicalMessage poll() {
    LogicalMessage message = channel.poll();
    if (message instanceof LogicalMessage.Failure failure) {
      throw failure.isShutdown()
          ? Channel.createConnectionLostError()
          : new PublisherException(failure.state(), failure.text());
    }
    return message;
  }

  boolean isReadable() {
    return channel.isReadable();
  }

  /**
   * Ends the stream, and waits until the publisher has released the slot and closed the connection.
   */
  void endStream() {
    try {
      sendRequest(new LogicalMessage.Done(Lsn.NONE));
    } catch (SqlException _) {
      backend.checkInterrupts();
    }
  }

  @Override
  public void close() {
    channel.close();
  }
}

package walsim.logical.publish;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.replication.LogicalSlot;
import walsim.engine.replication.OutputPlugin;
import walsim.engine.replication.ReplicationSlotManager.AcquiredSlot;
import walsim.engine.replication.SlotOwner;
import walsim.engine.replication.StandbyReply;
import walsim.engine.replication.WalSenderRegistry;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.Suspension;
import walsim.logical.decode.Decoder;
import walsim.logical.protocol.Channel;
import walsim.logical.protocol.LogicalMessage;
import walsim.wal.Lsn;

/** Executes one connection's requests, and then streams a slot to it (a logical walsender). */
final class LogicalSender {
  /** How long a shutdown waits for a subscriber that makes no progress (wal_sender_timeout). */
  private static final long SHUTDOWN_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(60);

  private final Engine engine;
  private final Publisher publisher;
  private final Channel channel;
  private final ConditionVariable remoteActivityEvent;

  // These are set while a slot is streamed.
  private @Nullable AcquiredSlot acquiredSlot;
  private @Nullable Decoder decoder;

  /** The row in pg_stat_replication. */
  private WalSenderRegistry.@Nullable Sender registration;

  /** Null unless the slot is a failover slot. */
  private @Nullable SynchronizedStandbys standbys;

  /** The LSN in the subscriber's last feedback. */
  private long flushedLsn = Lsn.NONE;

  /** Set by another thread, which then signals {@link #remoteActivityEvent}. */
  private volatile boolean isTerminated;

  LogicalSender(
      Engine engine, Publisher publisher, Channel channel, ConditionVariable remoteActivityEvent) {
    this.engine = engine;
    this.publisher = publisher;
    this.channel = channel;
    this.remoteActivityEvent = remoteActivityEvent;
  }

  @Nullable Suspension run() {
    try {
      boolean isStopping = publisher.isStopping();
      if (!isTerminated && handleRequests()) {
        do {
          sendBatch();
          channel.flush();
        } while (isStopping && canSendWal());
        if (!isStopping) {
          return new Suspension(
              remoteActivityEvent, () -> hasWork() || publisher.isStopping(), this::run);
        }
        if (!isDrained()) {
          return awaitProgressAtShutdown();
        }
      }
    } catch (SqlException error) {
      channel.send(new LogicalMessage.Failure(error.state(), String.valueOf(error.getMessage())));
      channel.flush();
    }
    endStream();
    channel.close();
    publisher.unregisterSender();
    return null;
  }

  private boolean hasWork() {
    return channel.isReadable() || canSendWal() || isTerminated;
  }

  /** Whether all WAL has been sent, and the subscriber has confirmed it (WalSndDone). */
  private boolean isDrained() {
    return decoder == null
        || (!decoder.isBehind(getSendableLsn()) && flushedLsn >= decoder.getSentLsn());
  }

  private Suspension awaitProgressAtShutdown() {
    return new Suspension(
        remoteActivityEvent,
        this::hasWork,
        engine.runtime().computeDeadline(SHUTDOWN_TIMEOUT_NANOS),
        () -> {
          if (!hasWork()) {
            engine.log().write("terminating walsender process due to replication timeout");
            isTerminated = true;
          }
          return run();
        });
  }

  /** Handles all pending requests. Returns false if the subscriber has ended the connection. */
  private boolean handleRequests() {
    for (LogicalMessage request = channel.poll(); request != null; request = channel.poll()) {
      switch (request) {
        case LogicalMessage.Done _ -> {
          return false;
        }
        case LogicalMessage.Feedback feedback -> {
          flushedLsn = feedback.lsn();
          requireNonNull(decoder).confirm(feedback.lsn());
          requireNonNull(registration).processReply(StandbyReply.ofPosition(feedback.lsn()));
        }
        case LogicalMessage.StartStream start ->
            channel.send(new LogicalMessage.Done(startStream(start)));
        case LogicalMessage.SessionRequest sessionRequest -> {
          endStream();
          var handler = new SessionRequestHandler(engine, publisher, channel, remoteActivityEvent);
          channel.send(new LogicalMessage.Done(handler.executeRequest(sessionRequest)));
        }
        case LogicalMessage.PublisherMessage _ ->
            throw SessionRequestHandler.createUnexpectedMessageError(request);
      }
    }
    return true;
  }

  /** Returns the LSN at which the stream starts. */
  private long startStream(LogicalMessage.StartStream start) {
    validateStartLsn(start);
    var owner = new SlotOwner(engine.sessions().allocatePid(), this::terminate);
    acquiredSlot = engine.slots().acquire(start.slot(), owner);
    SlotCommands commands = publisher.slotCommands();
    LogicalSlot slot = commands.getDecodableSlot(acquiredSlot);
    if (slot.plugin() != OutputPlugin.PGOUTPUT) {
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE,
          "replication slot \"%s\" has the output plugin %s, but a subscription needs pgoutput"
              .formatted(slot.name(), slot.plugin().label()));
    }
    standbys = slot.isFailover() ? new SynchronizedStandbys(engine) : null;
    decoder =
        commands.createDecoder(acquiredSlot, slot, start, (message, _, _) -> channel.send(message));
    registration = engine.walSenders().register(owner.pid(), start.slot(), true, this::terminate);
    return decoder.getSentLsn();
  }

  /**
   * Rejects a start LSN past the end of a primary's WAL: such a subscriber has applied changes from
   * a diverged WAL history. A standby may still receive that WAL.
   */
  private void validateStartLsn(LogicalMessage.StartStream start) {
    long end = publisher.isInRecovery() ? Lsn.MAX : publisher.getDecodableLsn();
    if (start.lsn() > end) {
      throw new SqlException(
          SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
          "replication slot \"%s\" cannot start at %s: its WAL ends at %s"
              .formatted(start.slot(), Lsn.format(start.lsn()), Lsn.format(end)));
    }
  }

  private void endStream() {
    if (decoder != null) {
      decoder.close();
    }
    decoder = null;
    if (acquiredSlot != null) {
      acquiredSlot.close();
    }
    acquiredSlot = null;
    if (registration != null) {
      registration.close();
    }
    registration = null;
  }

  private void terminate() {
    isTerminated = true;
    remoteActivityEvent.signal();
  }

  private boolean canSendWal() {
    return decoder != null && decoder.isBehind(getSendableLsn()) && !channel.isCongested();
  }

  private long getSendableLsn() {
    long endLsn = publisher.getDecodableLsn();
    return standbys == null || publisher.isInRecovery() ? endLsn : standbys.limitLsn(endLsn);
  }

  /**
   * Decodes one batch and sends a keepalive, which lets the subscriber confirm WAL that produced no
   * message. Otherwise a synchronous commit that changed no published table would wait
   * indefinitely.
   */
  private void sendBatch() {
    if (decoder != null && canSendWal()) {
      decoder.decodeBatch(getSendableLsn(), () -> false);
      channel.send(new LogicalMessage.Keepalive(decoder.getSentLsn()));
    }
  }
}

package walsim.engine.replication;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.SharedLong;
import walsim.engine.settings.Settings;
import walsim.engine.settings.Variant;
import walsim.wal.Xids;

/**
 * The physical WAL senders of a node: applies its standbys' replies to their slots, to the vacuum
 * horizon and to the {@link WalSenderRegistry}. One thread at a time serves all connections: the
 * WAL receiver of a standby, and the WAL sender of a primary.
 */
public final class StandbyConnections {
  private final StandbyReplySource source;
  private final ReplicationSlotManager slots;
  private final WalSenderRegistry senders;
  private final IntSupplier pidAllocator;
  private final NodeRuntime runtime;
  private final boolean admitsInvalidatedSlots;

  /** Counts the requests of other threads to end a connection. */
  private final SharedLong terminationCount;

  private final Map<String, Connection> connections = new LinkedHashMap<>();
  private List<StandbyStatus> observedStatuses = List.of();
  private long observedTerminationCount;
  private long observedSlotVersion;
  private boolean hasRefusal;
  private int xminWithoutSlot = Xids.NONE;

  public StandbyConnections(
      NodeRuntime runtime,
      StandbyReplySource source,
      ReplicationSlotManager slots,
      WalSenderRegistry senders,
      IntSupplier pidAllocator,
      Settings settings) {
    this.runtime = runtime;
    this.source = source;
    this.slots = slots;
    this.senders = senders;
    this.pidAllocator = pidAllocator;
    this.admitsInvalidatedSlots = settings.has(Variant.INVALIDATED_SLOT_STREAMS);
    this.terminationCount = runtime.createSharedLong(0);
  }

  /** Whether {@link #processReplies} has work. A change signals the remote activity event. */
  public boolean hasChanges() {
    return !source.poll().equals(observedStatuses)
        || (!connections.isEmpty() && terminationCount.get() != observedTerminationCount)
        || (hasRefusal && slots.getAvailabilityVersion() != observedSlotVersion);
  }

  /** See {@link StandbyReplySource#expectsReplies}. */
  public boolean expectsReplies() {
    return source.expectsReplies();
  }

  public void processReplies() {
    observedStatuses = source.poll();
    if (observedStatuses.isEmpty() && connections.isEmpty()) {
      return;
    }
    observedTerminationCount = terminationCount.get();
    closeConnections(connection -> connection.isTerminated || !isListed(connection.id));
    hasRefusal = false;
    int xmin = Xids.NONE;
    for (StandbyStatus status : observedStatuses) {
      Connection connection = connections.get(status.connectionId());
      if (connection == null) {
        connection = new Connection(status.connectionId());
        connections.put(connection.id, connection);
      }
      connection.processStatus(status);
      StandbyReply.Feedback feedback = status.reply().feedback();
      if (feedback != null && status.slotName().isEmpty()) {
        xmin = Xids.getOlder(xmin, feedback.getOldestXmin());
      }
    }
    if (xmin != xminWithoutSlot) {
      xminWithoutSlot = xmin;
      slots.setXminWithoutSlot(xmin);
    }
  }

  /** Processes replies until each streaming standby has flushed {@code lsn}, or the deadline. */
  public void awaitFlush(long lsn, long deadline) {
    do {
      processReplies();
    } while (connections.values().stream()
            .anyMatch(each -> each.sender != null && each.lastReply.flushedLsn() < lsn)
        && runtime.remoteActivityEvent().await(this::hasChanges, deadline));
  }

  private boolean isListed(String connectionId) {
    for (StandbyStatus status : observedStatuses) {
      if (status.connectionId().equals(connectionId)) {
        return true;
      }
    }
    return false;
  }

  private void closeConnections(Predicate<Connection> shouldClose) {
    for (var iterator = connections.values().iterator(); iterator.hasNext(); ) {
      Connection connection = iterator.next();
      if (shouldClose.test(connection)) {
        connection.close();
        iterator.remove();
      }
    }
  }

  private final class Connection {
    final String id;
    final int pid = pidAllocator.getAsInt();
    volatile boolean isTerminated;

    /** Null while the standby is refused. */
    private WalSenderRegistry.@Nullable Sender sender;

    private ReplicationSlotManager.@Nullable AcquiredSlot acquiredSlot;
    private SlotAdmission admission = SlotAdmission.PENDING;
    private StandbyReply lastReply = StandbyReply.NONE;

    Connection(String id) {
      this.id = id;
    }

    void processStatus(StandbyStatus status) {
      boolean usesSlot = !status.slotName().isEmpty();
      if (sender == null && (!usesSlot || admit(status.slotName()))) {
        sender = senders.register(pid, status.applicationName(), usesSlot, this::terminate);
      }
      if (sender == null) {
        hasRefusal = true;
        return;
      }
      // The slot comes first, so that it is current when a commit is released.
      if (acquiredSlot != null && !status.reply().equals(lastReply)) {
        updateSlot(acquiredSlot, status.reply());
      }
      lastReply = status.reply();
      sender.processReply(status.reply());
    }

    private void updateSlot(ReplicationSlotManager.AcquiredSlot slot, StandbyReply reply) {
      try {
        slot.updateInMemory(((PhysicalSlot) slot.getSlot()).withReply(reply));
      } catch (SqlException _) {
        // The slot was invalidated, which also terminates this connection.
      }
    }

    /** Tries to acquire the slot, and tells the standby the result. */
    private boolean admit(String slotName) {
      long version = slots.getAvailabilityVersion();
      SlotAdmission result = checkSlot(slots.find(slotName).orElse(null));
      if (result.isAccepted()) {
        acquiredSlot = slots.tryAcquire(slotName, new SlotOwner(pid, this::terminate));
        // Another thread may have acquired, replaced or invalidated the slot since it was found.
        result =
            acquiredSlot == null
                ? SlotAdmission.PENDING
                : checkSlot(slots.find(slotName).orElse(null));
        if (!result.isAccepted()) {
          releaseSlot();
        }
      }
      if (!hasRefusal) {
        observedSlotVersion = version;
      }
      if (!result.equals(admission)) {
        admission = result;
        source.sendAdmission(id, result);
      }
      return result.isAccepted();
    }

    private SlotAdmission checkSlot(@Nullable SlotState state) {
      if (state == null) {
        return SlotAdmission.of(SlotAdmission.Outcome.MISSING);
      }
      if (state.owner() != null && state.owner().pid() != pid) {
        return new SlotAdmission(SlotAdmission.Outcome.ACTIVE, state.owner().pid());
      }
      if (state.slot() instanceof LogicalSlot) {
        return SlotAdmission.of(SlotAdmission.Outcome.LOGICAL);
      }
      InvalidationCause cause = state.slot().invalidation();
      if (cause == null || admitsInvalidatedSlots) {
        return SlotAdmission.ACCEPTED;
      }
      return SlotAdmission.of(
          cause == InvalidationCause.IDLE_TIMEOUT
              ? SlotAdmission.Outcome.IDLE_TIMEOUT
              : SlotAdmission.Outcome.WAL_REMOVED);
    }

    /** The standby then connects again, to a new sender. */
    private void terminate() {
      isTerminated = true;
      source.reportTermination(id);
      terminationCount.add(1);
      runtime.remoteActivityEvent().signal();
    }

    private void releaseSlot() {
      if (acquiredSlot != null) {
        acquiredSlot.close();
      }
      acquiredSlot = null;
    }

    void close() {
      releaseSlot();
      if (sender != null) {
        sender.close();
      }
    }
  }
}

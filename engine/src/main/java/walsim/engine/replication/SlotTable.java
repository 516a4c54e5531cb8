package walsim.engine.replication;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.xact.ProcArray;
import walsim.wal.Lsn;
import walsim.wal.Xids;

/**
 * The slots and their owners in memory (ReplicationSlotCtl), and the horizons that they and hot
 * standby feedback impose on vacuum. Thread-safe. Only {@link SlotStore} adds, removes and
 * invalidates slots.
 */
final class SlotTable {
  private final NodeRuntime runtime;
  private final ProcArray procArray;
  private final LWLock lock;
  private final Map<String, Entry> entries = new TreeMap<>();

  /** Includes the slots under creation, which do not survive a crash or an error. */
  private final Map<String, SlotOwner> owners = new TreeMap<>();

  /** The oldest xmin in the feedback of the standbys that use no slot. */
  private int xminWithoutSlot = Xids.NONE;

  private static final class Entry {
    ReplicationSlot slot;
    long savedRestartLsn;
    Instant inactiveSince;

    /** Whether the next checkpoint saves the slot. */
    boolean isDirty;

    Entry(ReplicationSlot slot, Instant now) {
      this.slot = slot;
      this.savedRestartLsn = slot.restartLsn();
      this.inactiveSince = now;
    }
  }

  SlotTable(NodeRuntime runtime, ProcArray procArray) {
    this.runtime = runtime;
    this.procArray = procArray;
    this.lock = runtime.createLWLock("slots");
  }

  /** Must be called before any thread of the node starts. */
  void restore(List<ReplicationSlot> slots) {
    slots.forEach(slot -> entries.put(slot.name(), new Entry(slot, runtime.now())));
    publishXmins();
  }

  List<SlotState> list() {
    try (var _ = lock.acquireShared()) {
      return entries.values().stream().map(this::getState).toList();
    }
  }

  Optional<SlotState> find(String name) {
    try (var _ = lock.acquireShared()) {
      return Optional.ofNullable(entries.get(name)).map(this::getState);
    }
  }

  private SlotState getState(Entry entry) {
    return new SlotState(
        entry.slot, entry.savedRestartLsn, owners.get(entry.slot.name()), entry.inactiveSince);
  }

  long getOldestRestartLsn() {
    try (var _ = lock.acquireShared()) {
      long oldestLsn = entries.keySet().containsAll(owners.keySet()) ? Lsn.MAX : Lsn.NONE;
      for (Entry entry : entries.values()) {
        oldestLsn = Math.min(oldestLsn, getState(entry).getRequiredLsn());
      }
      return oldestLsn;
    }
  }

  /** Includes the slots under creation. */
  long countSlots() {
    try (var _ = lock.acquireShared()) {
      return Stream.concat(entries.keySet().stream(), owners.keySet().stream()).distinct().count();
    }
  }

  void reserve(String name, SlotOwner owner) {
    try (var _ = lock.acquireExclusive()) {
      if (entries.containsKey(name) || owners.putIfAbsent(name, owner) != null) {
        throw createSlotError(SqlState.DUPLICATE_OBJECT, name, "already exists");
      }
    }
  }

  void acquire(String name, SlotOwner owner) {
    try (var _ = lock.acquireExclusive()) {
      SlotOwner current = owners.get(name);
      if (current != null) {
        throw createSlotError(SqlState.OBJECT_IN_USE, name, "is active for PID " + current.pid());
      }
      if (!entries.containsKey(name)) {
        throw createSlotError(SqlState.UNDEFINED_OBJECT, name, "does not exist");
      }
      owners.put(name, owner);
    }
  }

  boolean tryAcquire(String name, SlotOwner owner) {
    try (var _ = lock.acquireExclusive()) {
      return owners.putIfAbsent(name, owner) == null;
    }
  }

  boolean isAcquired(String name) {
    try (var _ = lock.acquireShared()) {
      return owners.containsKey(name);
    }
  }

  void release(String name) {
    try (var _ = lock.acquireExclusive()) {
      assert owners.containsKey(name) : "slot " + name + " is released twice";
      owners.remove(name);
      Entry entry = entries.get(name);
      if (entry != null && entry.slot.invalidation() == null) {
        entry.inactiveSince = runtime.now();
      }
    }
  }

  ReplicationSlot getValidSlot(String name) {
    try (var _ = lock.acquireShared()) {
      return requireValid(getEntry(name).slot);
    }
  }

  /** Throws if slot {@code name} exists and is invalid. The I/O lock makes this read safe. */
  void requireValidIfPresent(String name) {
    Entry entry = entries.get(name);
    if (entry != null) {
      requireValid(entry.slot);
    }
  }

  private static ReplicationSlot requireValid(ReplicationSlot slot) {
    InvalidationCause cause = slot.invalidation();
    if (cause != null) {
      throw cause.createError(slot.name());
    }
    return slot;
  }

  void updateUnsaved(ReplicationSlot slot) {
    try (var _ = lock.acquireExclusive()) {
      Entry entry = getEntry(slot.name());
      ReplicationSlot previous = requireValid(entry.slot);
      assertValidUpdate(previous, slot);
      assert slot instanceof PhysicalSlot || slot.restartLsn() == previous.restartLsn()
          : "restart LSN of slot " + slot.name() + " changes without a write to the slot file";
      entry.slot = slot;
      entry.isDirty |= slot instanceof PhysicalSlot;
      if (slot.xmin() != previous.xmin() || slot.catalogXmin() != previous.catalogXmin()) {
        publishXmins();
      }
    }
  }

  /** Adds or replaces {@code slot}, whose file has been written. */
  void putSaved(ReplicationSlot slot) {
    try (var _ = lock.acquireExclusive()) {
      Entry previous = entries.put(slot.name(), new Entry(slot, runtime.now()));
      assertValidUpdate(previous == null ? slot : previous.slot, slot);
      publishXmins();
    }
  }

  private void assertValidUpdate(ReplicationSlot previous, ReplicationSlot slot) {
    String name = slot.name();
    assert owners.containsKey(name) : "slot " + name + " is updated after its release";
    if (previous instanceof LogicalSlot before && slot instanceof LogicalSlot after) {
      assert after.restartLsn() <= after.confirmedLsn()
          : "restart LSN of slot %s is past its confirmed LSN %s"
              .formatted(name, Lsn.format(after.confirmedLsn()));
      assert after.confirmedLsn() >= before.confirmedLsn()
          : "confirmed LSN of slot " + name + " moves back to " + Lsn.format(after.confirmedLsn());
    }
  }

  void remove(String name) {
    try (var _ = lock.acquireExclusive()) {
      entries.remove(name);
      publishXmins();
    }
  }

  void markDirty(String name) {
    try (var _ = lock.acquireExclusive()) {
      getEntry(name).isDirty = true;
    }
  }

  /** Returns the dirty slots, and marks them as clean. */
  List<ReplicationSlot> drainDirtySlots() {
    var dirtySlots = new ArrayList<ReplicationSlot>();
    try (var _ = lock.acquireExclusive()) {
      for (Entry entry : entries.values()) {
        if (entry.isDirty) {
          dirtySlots.add(entry.slot);
        }
        entry.isDirty = false;
      }
    }
    return dirtySlots;
  }

  /** Records that the file of {@code slot} has been written. The slot may have advanced since. */
  void recordSave(ReplicationSlot slot) {
    try (var _ = lock.acquireExclusive()) {
      getEntry(slot.name()).savedRestartLsn = slot.restartLsn();
    }
  }

  /** Returns the previous states. The horizons stay until {@link #recomputeXmins}. */
  List<SlotState> invalidate(Predicate<SlotState> isObsolete, InvalidationCause cause) {
    var invalidated = new ArrayList<SlotState>();
    try (var _ = lock.acquireExclusive()) {
      for (Entry entry : entries.values()) {
        SlotState state = getState(entry);
        if (entry.slot.invalidation() == null && isObsolete.test(state)) {
          entry.slot = entry.slot.withInvalidation(cause);
          invalidated.add(state);
        }
      }
    }
    return invalidated;
  }

  void recomputeXmins() {
    try (var _ = lock.acquireExclusive()) {
      publishXmins();
    }
  }

  void setXminWithoutSlot(int xmin) {
    try (var _ = lock.acquireExclusive()) {
      xminWithoutSlot = xmin;
      publishXmins();
    }
  }

  private void publishXmins() {
    int xmin = xminWithoutSlot;
    int catalogXmin = Xids.NONE;
    for (Entry entry : entries.values()) {
      if (entry.slot.invalidation() == null) {
        xmin = Xids.getOlder(xmin, entry.slot.xmin());
        catalogXmin = Xids.getOlder(catalogXmin, entry.slot.catalogXmin());
      }
    }
    procArray.setSlotXmin(catalogXmin);
    procArray.setStandbyXmin(xmin);
    // On a standby, the WAL receiver forwards both values.
    runtime.remoteActivityEvent().signal();
  }

  private Entry getEntry(String name) {
    return requireNonNull(entries.get(name));
  }

  private static SqlException createSlotError(SqlState state, String name, String reason) {
    return new SqlException(state, "replication slot \"" + name + "\" " + reason);
  }
}

package walsim.engine.replication;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.SharedLong;
import walsim.engine.settings.SlotNames;
import walsim.engine.xact.ProcArray;
import walsim.wal.Lsn;
import walsim.wal.Xids;

/**
 * A node's physical and logical replication slots (slot.c). One thread at a time can acquire each
 * slot. This class signals the changes that it makes in its {@link SlotTable} and {@link
 * SlotStore}. Thread-safe.
 */
public final class ReplicationSlotManager {
  private final NodeRuntime runtime;
  private final long maxSlotCount;
  private final SlotTable table;
  private final SlotStore store;
  private final ConditionVariable changed;
  private final SharedLong availabilityVersion;
  private Runnable physicalSlotListener = () -> {};

  public ReplicationSlotManager(
      NodeRuntime runtime, Disk disk, ProcArray procArray, long maxSlotCount) {
    this.runtime = runtime;
    this.maxSlotCount = maxSlotCount;
    this.table = new SlotTable(runtime, procArray);
    this.store = new SlotStore(runtime, disk, table);
    this.changed = runtime.createConditionVariable();
    this.availabilityVersion = runtime.createSharedLong(0);
  }

  /**
   * Reads the slot files and sets the slots' horizons, before any thread of the node starts
   * (StartupReplicationSlots).
   *
   * @param dataDirectoryName the prefix of file paths in error messages
   */
  public void restore(String dataDirectoryName) {
    store.restore(dataDirectoryName);
  }

  /**
   * Sets a listener that runs, with no LWLock held, after each update of a physical slot. Must be
   * called before any thread of the node starts.
   */
  public void setPhysicalSlotListener(Runnable listener) {
    physicalSlotListener = listener;
  }

  /** Signalled after each change of a slot, and when one is released or dropped. */
  public ConditionVariable changed() {
    return changed;
  }

  /**
   * Returns a number that changes when a slot is released, and so after each creation and drop, or
   * invalidated. Each change signals the remote activity event.
   */
  long getAvailabilityVersion() {
    return availabilityVersion.get();
  }

  /** Lists the slots by name. */
  public List<SlotState> list() {
    return table.list();
  }

  public Optional<SlotState> find(String name) {
    return table.find(name);
  }

  /** Returns the oldest LSN that any slot needs, or {@link Lsn#NONE} while one is being created. */
  public long getOldestRestartLsn() {
    return table.getOldestRestartLsn();
  }

  /** Writes the dirty slots, whether or not they are acquired (CheckPointReplicationSlots). */
  public void saveDirtySlots() {
    store.saveDirtySlots();
  }

  /**
   * Durably invalidates each valid slot that is {@code isObsolete}, and asks its owner to release
   * it (InvalidateObsoleteReplicationSlots). Returns the previous states of those slots.
   */
  public List<SlotState> invalidate(Predicate<SlotState> isObsolete, InvalidationCause cause) {
    List<SlotState> invalidated = store.invalidate(isObsolete, cause);
    for (SlotState state : invalidated) {
      if (state.owner() != null) {
        state.owner().terminate().run();
      }
    }
    if (!invalidated.isEmpty()) {
      signalAvailabilityChange();
    }
    return invalidated;
  }

  /** Reserves {@code name} for a new slot, which exists once it is saved. */
  public AcquiredSlot reserve(String name, SlotOwner owner) {
    SlotNames.validate(name);
    table.reserve(name, owner);
    return new AcquiredSlot(name);
  }

  /** Acquires an existing slot, which may have been invalidated. */
  public AcquiredSlot acquire(String name, SlotOwner owner) {
    table.acquire(name, owner);
    return new AcquiredSlot(name);
  }

  /** Acquires {@code name}, whether or not that slot exists; null if it has an owner. */
  public @Nullable AcquiredSlot tryAcquire(String name, SlotOwner owner) {
    return table.tryAcquire(name, owner) ? new AcquiredSlot(name) : null;
  }

  public boolean isAcquired(String name) {
    return table.isAcquired(name);
  }

  /** Sets the oldest xmin that the standbys without a slot report, or {@link Xids#NONE}. */
  void setXminWithoutSlot(int xmin) {
    table.setXminWithoutSlot(xmin);
  }

  private void signalUpdate(ReplicationSlot slot) {
    changed.signal();
    if (slot instanceof PhysicalSlot) {
      physicalSlotListener.run();
    }
  }

  private void signalAvailabilityChange() {
    availabilityVersion.add(1);
    changed.signal();
    runtime.remoteActivityEvent().signal();
  }

  /** Exclusive access to one slot, to read, advance or drop it (ReplicationSlotAcquire). */
  public final class AcquiredSlot implements AutoCloseable {
    private final String name;

    private AcquiredSlot(String name) {
      this.name = name;
    }

    public String name() {
      return name;
    }

    /** Throws if creating this slot would exceed max_replication_slots. */
    public void checkSlotLimit() {
      if (table.countSlots() > maxSlotCount) {
        throw new SqlException(
            SqlState.CONFIGURATION_LIMIT_EXCEEDED, "all replication slots are in use");
      }
    }

    /** Throws PostgreSQL's error if the slot has been invalidated. */
    public ReplicationSlot getSlot() {
      return table.getValidSlot(name);
    }

    /** Throws PostgreSQL's error unless the slot is valid and logical. */
    public LogicalSlot getLogicalSlot() {
      if (getSlot() instanceof LogicalSlot slot) {
        return slot;
      }
      throw new SqlException(
          SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
          "cannot use physical replication slot for logical decoding");
    }

    /**
     * Updates the slot in memory only, so a crash can lose the update; a checkpoint saves a
     * physical slot. The restart point of a logical slot must equal the saved one. Throws if the
     * slot has been invalidated.
     */
    public void updateInMemory(ReplicationSlot slot) {
      table.updateUnsaved(slot);
      signalUpdate(slot);
    }

    /** Creates or updates the slot durably. Throws if the slot has been invalidated. */
    public void save(ReplicationSlot slot) {
      store.save(slot);
      signalUpdate(slot);
    }

    /** Marks the slot for saving at the next checkpoint. */
    public void markDirty() {
      table.markDirty(name);
    }

    /** Drops the slot if it exists. */
    public void drop() {
      if (find(name).isPresent()) {
        store.delete(name);
      }
    }

    @Override
    public void close() {
      table.release(name);
      signalAvailabilityChange();
    }
  }
}

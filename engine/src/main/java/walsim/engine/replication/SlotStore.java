package walsim.engine.replication;

import java.util.List;
import java.util.function.Predicate;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;

/**
 * The durable changes of slots. Each writes the slot's file before it advances a horizon in the
 * {@link SlotTable}, so that after a crash no slot needs a row that vacuum has removed.
 * Thread-safe.
 */
final class SlotStore {
  private final Disk disk;
  private final SlotTable table;

  /** Held while a slot's file is written or deleted. Acquired before the lock of {@link #table}. */
  private final LWLock ioLock;

  SlotStore(NodeRuntime runtime, Disk disk, SlotTable table) {
    this.disk = disk;
    this.table = table;
    this.ioLock = runtime.createLWLock("slot-io");
  }

  void restore(String dataDirectoryName) {
    table.restore(
        SlotFiles.listSlotNames(disk).stream()
            .map(name -> SlotFiles.read(disk, name, dataDirectoryName))
            .toList());
  }

  void save(ReplicationSlot slot) {
    try (var _ = ioLock.acquireExclusive()) {
      table.requireValidIfPresent(slot.name());
      SlotFiles.write(disk, slot);
      table.putSaved(slot);
    }
  }

  void saveDirtySlots() {
    try (var _ = ioLock.acquireExclusive()) {
      for (ReplicationSlot slot : table.drainDirtySlots()) {
        SlotFiles.write(disk, slot);
        table.recordSave(slot);
      }
    }
  }

  /** Returns the previous states of the slots that it invalidates. */
  List<SlotState> invalidate(Predicate<SlotState> isObsolete, InvalidationCause cause) {
    try (var _ = ioLock.acquireExclusive()) {
      List<SlotState> invalidated = table.invalidate(isObsolete, cause);
      if (!invalidated.isEmpty()) {
        invalidated.forEach(state -> SlotFiles.write(disk, state.slot().withInvalidation(cause)));
        table.recomputeXmins();
      }
      return invalidated;
    }
  }

  void delete(String name) {
    try (var _ = ioLock.acquireExclusive()) {
      SlotFiles.delete(disk, name);
      table.remove(name);
    }
  }
}

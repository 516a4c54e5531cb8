package walsim.sim;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import walsim.engine.catalog.Subscription;
import walsim.engine.replication.PhysicalSlot;
import walsim.engine.replication.ReplicationSlotManager;
import walsim.engine.replication.SlotOwner;
import walsim.engine.replication.SlotState;
import walsim.engine.replication.WalKeepLimits;
import walsim.engine.settings.Setting;
import walsim.engine.settings.SynchronousStandbyNames;
import walsim.wal.Lsn;
import walsim.wal.Xids;

/**
 * The part of {@code converge} that deals with physical slots, removed WAL and synchronous
 * standbys. Call its methods within an inspection.
 */
final class StreamingRepair {
  private final SimulationContext context;

  /** The nodes on which a slot is being replaced. */
  private final List<NodeIncarnation> busyNodes = new ArrayList<>();

  StreamingRepair(SimulationContext context) {
    this.context = context;
  }

  /** Whether {@code node} needs a new base backup, because its upstream lacks its next WAL. */
  static boolean lacksWal(SimNode node) {
    SimNode upstream = node.getNextUpstream();
    return upstream != null
        && node.hasFiles()
        && upstream.wal().startsAfter(node.wal().flushedLsn());
  }

  /**
   * Starts to replace each slot that a standby names, if it is missing or invalidated. Returns true
   * if every standby can stream, and no checkpoint can change that any more.
   */
  boolean repairSlots() {
    boolean isStable = true;
    for (SimNode node : context.nodes()) {
      SimNode upstream = node.upstream();
      NodeIncarnation standby = node.currentIncarnation();
      NodeIncarnation source = upstream == null ? null : upstream.currentIncarnation();
      if (standby != null && source != null) {
        isStable &= repairSlot(standby, source);
      }
    }
    return isStable;
  }

  private boolean repairSlot(NodeIncarnation standby, NodeIncarnation source) {
    long requiredLsn = standby.node().wal().flushedLsn();
    String slotName = standby.engine().settings().getText(Setting.PRIMARY_SLOT_NAME);
    if (!slotName.isEmpty()) {
      SlotState state = source.engine().slots().find(slotName).orElse(null);
      if (state == null || state.slot().invalidation() != null) {
        startReplacement(source, slotName);
        return false;
      }
      requiredLsn = Math.min(requiredLsn, state.slot().restartLsn());
    }
    SimWal wal = source.node().wal();
    return !WalKeepLimits.removesWal(source.engine().settings())
        || wal.layout().getSegmentNumber(requiredLsn)
            >= wal.layout().getSegmentNumber(wal.flushedLsn());
  }

  private void startReplacement(NodeIncarnation source, String slotName) {
    if (!busyNodes.contains(source)) {
      busyNodes.add(source);
      source.spawnAdminTask(
          "slot-repair",
          () -> {
            replaceSlot(source.engine().slots(), slotName);
            busyNodes.remove(source);
          });
    }
  }

  private static void replaceSlot(ReplicationSlotManager slots, String slotName) {
    try (ReplicationSlotManager.AcquiredSlot slot = slots.tryAcquire(slotName, SlotOwner.of(0))) {
      if (slot != null) {
        slot.drop();
        slot.save(new PhysicalSlot(slotName, Lsn.NONE, Xids.NONE, Xids.NONE, null));
      }
    }
  }

  /** Whether too few nodes replicate from {@code primary} for its synchronous commits to return. */
  boolean lacksSynchronousStandbys(NodeIncarnation primary) {
    SynchronousStandbyNames names = primary.engine().walSenders().getStandbyNames();
    return context.nodes().stream()
            .flatMap(node -> streamApplicationNames(node, primary.node()))
            .filter(name -> names.getPriority(name) > 0)
            .count()
        < names.count();
  }

  private static Stream<String> streamApplicationNames(SimNode node, SimNode source) {
    SimWalStream stream = node.getWalStream();
    if (node.upstream() == source && stream != null) {
      return Stream.of(stream.applicationName());
    }
    return requireNonNull(node.currentIncarnation()).listEnabledSubscriptions().stream()
        .filter(subscription -> subscription.publisher().equals(source.name()))
        .map(Subscription::name);
  }
}

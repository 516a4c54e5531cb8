package walsim.sim;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.RelationFork;
import walsim.engine.catalog.Table;
import walsim.engine.lock.LockManager;
import walsim.engine.lock.LockTag;
import walsim.engine.page.BtreePage;
import walsim.engine.page.Page;
import walsim.sim.runtime.Breakpoints;
import walsim.sim.runtime.SchedulerListener;
import walsim.sim.runtime.SharedObject;
import walsim.sim.runtime.SimThread;
import walsim.standby.HotStandby;
import walsim.standby.StandbyState;
import walsim.wal.ForkNumber;

/**
 * Reads the state of a simulation for a trace. It takes no scheduling step and modifies no node.
 */
public final class SimulationInspector {
  private static final int MAX_INDEX_BLOCKS = 300;

  private record IndexId(String node, String path) {}

  private final SimulationContext context;
  private final Breakpoints breakpoints;

  /**
   * For each index, by block number, the high key that each leaf had when it was last seen live.
   */
  private final Map<IndexId, Map<Integer, Long>> highKeysByIndex = new HashMap<>();

  SimulationInspector(SimulationContext context, Breakpoints breakpoints) {
    this.context = context;
    this.breakpoints = breakpoints;
  }

  public void setListener(SchedulerListener listener) {
    context.getScheduler().setListener(listener);
  }

  public long nanos() {
    return context.getScheduler().nowNanos();
  }

  /** Whether a breakpoint is set, or has suspended a thread. */
  public boolean hasBreakpoints() {
    return breakpoints.hasAny();
  }

  public boolean isRacing() {
    return context.getScheduler().isRacing();
  }

  /**
   * The state of a node whose changes a trace attributes to its threads.
   *
   * @param incarnation an object that is the same until the node restarts
   * @param runningXids a standby's KnownAssignedXids; null unless read for its startup process
   * @param logLines the whole server log, which only grows
   */
  public record TracedState(
      Object incarnation,
      LockManager.Status locks,
      @Nullable List<Integer> runningXids,
      StandbyState standbyState,
      List<String> logLines) {}

  /** Returns the state of the node of {@code thread}, or null if it is on no running node. */
  public @Nullable TracedState readTracedState(SimThread thread) {
    for (SimNode node : context.nodes()) {
      if (thread.isOnNode(node.name())) {
        return context.getScheduler().inspect(() -> readTracedState(node, thread));
      }
    }
    return null;
  }

  private static @Nullable TracedState readTracedState(SimNode node, SimThread thread) {
    NodeIncarnation incarnation = node.currentIncarnation();
    if (incarnation == null) {
      return null;
    }
    HotStandby standby = incarnation.server().recovery().standby();
    List<Integer> runningXids =
        thread.type() == SimThread.Type.STARTUP_PROCESS
            ? Arrays.stream(standby.listRunningXids()).boxed().toList()
            : null;
    return new TracedState(
        incarnation,
        incarnation.engine().lockManager().getStatus(),
        runningXids,
        standby.state(),
        node.logLines());
  }

  /** {@code lockHolders} maps the serial number of an LWLock to the names of its holders. */
  public List<NodeSnapshot> captureNodes(IntFunction<List<String>> lockHolders) {
    return context
        .getScheduler()
        .inspect(
            () -> context.nodes().stream().map(node -> captureNode(node, lockHolders)).toList());
  }

  private NodeSnapshot captureNode(SimNode node, IntFunction<List<String>> lockHolders) {
    NodeIncarnation incarnation = node.currentIncarnation();
    if (incarnation == null) {
      return NodeSnapshot.ofStoppedNode(node.name());
    }
    Engine engine = incarnation.engine();
    SimNode upstream = node.upstream();
    boolean isPrimary = incarnation.primary() != null;
    return new NodeSnapshot(
        node.name(),
        isPrimary ? NodeSnapshot.Role.PRIMARY : NodeSnapshot.Role.STANDBY,
        isPrimary ? null : incarnation.server().recovery().standby().state(),
        engine.sessions().acceptingConnections().isSet(),
        isPrimary || upstream == null
            ? -1
            : Math.max(0, upstream.wal().flushedLsn() - incarnation.replayedLsn()),
        context.history().listTables().stream()
            .filter(Table::isKeyValue)
            .map(table -> captureIndex(node.name(), engine, table, lockHolders))
            .toList(),
        captureLockQueues(engine.lockManager()));
  }

  private NodeSnapshot.Index captureIndex(
      String node, Engine engine, Table table, IntFunction<List<String>> lockHolders) {
    String path = table.getPrimaryKey().locator().getPath(ForkNumber.MAIN);
    RelationFork fork =
        engine.bufferPool().getFork(table.getPrimaryKey().locator(), ForkNumber.MAIN);
    Map<Integer, Long> highKeys =
        highKeysByIndex.computeIfAbsent(new IndexId(node, path), _ -> new HashMap<>());
    var leaves = new ArrayList<NodeSnapshot.Leaf>();
    for (int block = 1;
        block < Math.min(MAX_INDEX_BLOCKS, engine.bufferPool().getBlockCount(fork));
        block++) {
      Buffer buffer = fork.getCachedBuffer(block);
      var page = new BtreePage(buffer == null ? new Page() : buffer.page());
      if (buffer == null) {
        engine
            .disk()
            .read(
                fork.getFilePath(block), RelationFork.getFilePosition(block), page.page().bytes());
      }
      if (page.page().isNew() || page.level() != 0) {
        continue;
      }
      if (!page.isIgnored()) {
        highKeys.put(
            block, page.isRightmost() ? Long.MAX_VALUE : page.getTuple(BtreePage.HIGH_KEY).key());
      }
      if (highKeys.containsKey(block)) {
        int lockSerial =
            buffer != null && buffer.contentLock() instanceof SharedObject lock
                ? lock.serial()
                : -1;
        leaves.add(captureLeaf(block, page, lockSerial, lockHolders.apply(lockSerial)));
      }
    }
    leaves.sort(Comparator.comparing(leaf -> highKeys.getOrDefault(leaf.block(), 0L)));
    return new NodeSnapshot.Index(path, leaves);
  }

  private static NodeSnapshot.Leaf captureLeaf(
      int block, BtreePage page, int lockSerial, List<String> lockHolders) {
    NodeSnapshot.LeafState state = getLeafState(page);
    boolean hasKeys = state == NodeSnapshot.LeafState.NON_EMPTY;
    return new NodeSnapshot.Leaf(
        block,
        page.leftSibling(),
        page.rightSibling(),
        state,
        hasKeys ? page.getTuple(page.firstOffset()).key() : 0,
        hasKeys ? page.getTuple(page.lastOffset()).key() : 0,
        lockSerial,
        lockHolders);
  }

  private static NodeSnapshot.LeafState getLeafState(BtreePage page) {
    if (page.isIgnored()) {
      return page.isDeleted() ? NodeSnapshot.LeafState.DELETED : NodeSnapshot.LeafState.HALF_DEAD;
    }
    return page.isEmpty() ? NodeSnapshot.LeafState.EMPTY : NodeSnapshot.LeafState.NON_EMPTY;
  }

  /** Every transaction holds a lock on its xid. Such a lock is included only if it has a waiter. */
  private static List<NodeSnapshot.LockQueue> captureLockQueues(LockManager locks) {
    LockManager.Status status = locks.getStatus();
    Map<LockTag, List<NodeSnapshot.LockEntry>> holders = groupLockEntries(status.grants());
    Map<LockTag, List<NodeSnapshot.LockEntry>> waiters = groupLockEntries(status.waiters());
    return Stream.concat(status.grants().stream(), status.waiters().stream())
        .map(LockManager.Grant::tag)
        .distinct()
        .filter(tag -> tag.isRelation() || waiters.containsKey(tag))
        .map(tag ->
            new NodeSnapshot.LockQueue(
                tag, holders.getOrDefault(tag, List.of()), waiters.getOrDefault(tag, List.of())))
        .toList();
  }

  private static Map<LockTag, List<NodeSnapshot.LockEntry>> groupLockEntries(
      List<LockManager.Grant> grants) {
    return grants.stream()
        .collect(
            groupingBy(
                LockManager.Grant::tag,
                mapping(
                    grant -> new NodeSnapshot.LockEntry(grant.owner().toString(), grant.mode()),
                    toList())));
  }

  /** Describes the breakpoint, LWLock or heavyweight lock that blocks {@code thread}, if any. */
  public Optional<String> findWaitReason(SimThread thread) {
    return context
        .getScheduler()
        .getBlockReason(thread)
        .or(() -> context.getScheduler().inspect(() -> findLockWait(thread)));
  }

  private Optional<String> findLockWait(SimThread thread) {
    for (SimNode node : context.nodes()) {
      NodeIncarnation incarnation = node.currentIncarnation();
      if (incarnation != null && thread.isOnNode(node.name())) {
        LockManager locks = incarnation.engine().lockManager();
        for (LockManager.Grant waiter : locks.listWaiters()) {
          if (waiter.owner().name().equals(thread.localName())) {
            return locks.findWait(waiter.owner()).map(SimCluster::describeLockWait);
          }
        }
      }
    }
    return Optional.empty();
  }
}

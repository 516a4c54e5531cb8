package walsim.engine.lock;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Searches the waits-for graph for a cycle through one waiter (DeadLockCheck). An edge to a holder
 * is hard. An edge to an earlier waiter in the same queue is soft, and reordering that queue may
 * remove a cycle that contains it. The caller holds the lock-manager LWLock exclusively.
 */
final class DeadlockDetector {
  private record Edge(LockRequest waiter, LockOwner blocker, boolean soft) {
    @Override
    public String toString() {
      return "Process "
          + waiter.owner
          + " waits for "
          + waiter.mode.label()
          + " on "
          + waiter.lock.tag
          + "; blocked by process "
          + blocker
          + ".";
    }
  }

  private final LockOwner start;

  /** The reversed soft edges: each one's waiter must precede its blocker in their queue. */
  private final List<Edge> constraints = new ArrayList<>();

  /** The queues that {@link #constraints} reorder, in their proposed order. */
  private final Map<Lock, List<LockRequest>> proposedQueues = new LinkedHashMap<>();

  private DeadlockDetector(LockOwner start) {
    this.start = start;
  }

  /**
   * Describes a cycle that no queue reordering removes. If there is none, applies the reordering,
   * grants the requests that it unblocks, and returns null.
   */
  static @Nullable String findDeadlock(LockOwner start) {
    var detector = new DeadlockDetector(start);
    List<Edge> cycle = detector.findCycle(start);
    if (!detector.resolveCycles()) {
      return cycle.stream().map(Edge::toString).collect(Collectors.joining("\n"));
    }
    detector.proposedQueues.forEach((lock, order) -> {
      Collections.copy(lock.waitQueue, order);
      lock.grantWaiters();
    });
    return null;
  }

  /** Describes the deadlock of two holders of one lock that each request a conflicting mode. */
  static String describeUpgradeDeadlock(LockRequest request, LockRequest waiter) {
    return new Edge(request, waiter.owner, false) + "\n" + new Edge(waiter, request.owner, false);
  }

  /**
   * Adds constraints until neither {@link #start} nor a reordered owner is in a cycle, or returns
   * false and leaves them as they were (DeadLockCheckRecurse). The search order determines which
   * owner is granted a lock: it takes the last cycle found, and that cycle's last soft edge first.
   */
  private boolean resolveCycles() {
    if (!proposeQueues()) {
      return false;
    }
    var owners = new ArrayList<LockOwner>();
    constraints.forEach(edge -> Collections.addAll(owners, edge.waiter.owner, edge.blocker));
    owners.add(start);
    List<Edge> softEdges = List.of();
    for (LockOwner owner : owners) {
      List<Edge> cycle = findCycle(owner);
      if (!cycle.isEmpty()) {
        softEdges = cycle.stream().filter(Edge::soft).toList();
        if (softEdges.isEmpty()) {
          return false;
        }
      }
    }
    for (Edge edge : softEdges.reversed()) {
      constraints.add(edge);
      if (resolveCycles()) {
        return true;
      }
      constraints.removeLast();
    }
    return softEdges.isEmpty();
  }

  /** Returns false if the constraints contradict each other. */
  private boolean proposeQueues() {
    proposedQueues.clear();
    for (Edge edge : constraints.reversed()) {
      Lock lock = edge.waiter.lock;
      if (proposedQueues.computeIfAbsent(lock, this::sortQueue).size() < lock.waitQueue.size()) {
        return false;
      }
    }
    return true;
  }

  /**
   * Sorts topologically from the tail, so that a request moves forward no further than it must
   * (TopoSort). The result lacks the requests whose constraints form a cycle.
   */
  private List<LockRequest> sortQueue(Lock lock) {
    var unsorted = new ArrayList<>(lock.waitQueue);
    var sorted = new ArrayList<LockRequest>();
    for (int index = unsorted.size() - 1; index >= 0; index--) {
      LockRequest request = unsorted.get(index);
      if (constraints.stream()
          .noneMatch(
              edge -> edge.waiter == request && unsorted.contains(edge.blocker.pendingRequest))) {
        sorted.addFirst(unsorted.remove(index));
        index = unsorted.size();
      }
    }
    return sorted;
  }

  private List<Edge> findCycle(LockOwner owner) {
    var path = new ArrayList<Edge>();
    return findPath(owner, owner, new HashSet<>(), path) ? path : List.of();
  }

  private boolean findPath(
      LockOwner from, LockOwner target, Set<LockOwner> visited, List<Edge> path) {
    LockRequest request = from.pendingRequest;
    if (request == null || !visited.add(from)) {
      return false;
    }
    for (Edge edge : listOutgoingEdges(request)) {
      path.add(edge);
      if (edge.blocker == target || findPath(edge.blocker, target, visited, path)) {
        return true;
      }
      path.removeLast();
    }
    return false;
  }

  private List<Edge> listOutgoingEdges(LockRequest request) {
    var edges = new ArrayList<Edge>();
    List<LockOwner> holders = request.lock.findConflictingHolders(request.owner, request.mode);
    holders.forEach(holder -> edges.add(new Edge(request, holder, false)));
    List<LockRequest> queue = proposedQueues.getOrDefault(request.lock, request.lock.waitQueue);
    for (LockOwner earlier : Lock.findConflictingWaiters(request, queue)) {
      if (!holders.contains(earlier)) {
        edges.add(new Edge(request, earlier, true));
      }
    }
    return edges;
  }
}

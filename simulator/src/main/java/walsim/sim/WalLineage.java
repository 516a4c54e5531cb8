package walsim.sim;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.check.WalGeneration;
import walsim.wal.Lsn;
import walsim.wal.TimelineHistory;

/**
 * Tracks which run of which primary wrote a node's WAL. The checks and {@code converge} read it;
 * the server does not. Its methods must be called within an inspection or an atomic step.
 */
final class WalLineage {
  private final SimNode node;
  private final List<WalGeneration> writtenGenerations = new ArrayList<>();

  /** The latest WAL generation that the node has written or received. */
  private @Nullable WalGeneration generation;

  WalLineage(SimNode node) {
    this.node = node;
  }

  /** Returns null until the node has WAL. */
  @Nullable WalGeneration generation() {
    return generation;
  }

  /** Starts a generation that the node writes from {@code lsn}. */
  void beginGeneration(long lsn) {
    generation = new WalGeneration(generation, lsn);
    writtenGenerations.add(generation);
  }

  /** Records that the node's WAL has been replaced by that of {@code source}. */
  void recordCopy(SimNode source) {
    generation = source.lineage().generation;
  }

  /**
   * Records that the node appends archived WAL up to {@code endLsn}, which {@code archived}
   * includes. Keeps a descendant that includes it too, whose WAL the upstream may have delivered.
   */
  void recordRestore(@Nullable WalGeneration archived, long endLsn) {
    if (generation == null || archived == null || !generation.includes(archived, endLsn)) {
      generation = archived;
    }
  }

  /** Records that the upstream has sent WAL up to {@code lsn}. */
  void recordDelivery(long lsn) {
    SimNode upstream = node.upstream();
    if (upstream != null
        && generation != upstream.lineage().generation
        && lsn > node.wal().flushedLsn()
        && !hasDivergedFromUpstream()) {
      recordCopy(upstream);
    }
  }

  /** Whether the node has WAL that its upstream lacks and will never have. */
  boolean hasDivergedFromUpstream() {
    SimNode upstream = node.upstream();
    return upstream != null
        && upstream.lineage().generation != null
        && (!isOnTimelinesOf(upstream) || hasDuplicateTimeline(upstream));
  }

  /** Whether the timeline history of {@code other} includes all flushed WAL of the node. */
  boolean isOnTimelinesOf(SimNode other) {
    TimelineHistory history = node.wal().history();
    TimelineHistory otherHistory = other.wal().history();
    return otherHistory.descendsFrom(history)
        && otherHistory.getEndLsn(history.timeline()) >= node.wal().flushedLsn();
  }

  /**
   * Whether the node's timeline and the one with its ID on {@code other} come from two promotions
   * at the same LSN. The timeline histories do not show that. Nor do the records, because both
   * promotions can have the same simulated time.
   */
  boolean hasDuplicateTimeline(SimNode other) {
    long startLsn = node.wal().history().getStartLsn();
    WalGeneration otherGeneration = other.lineage().generation;
    return startLsn != Lsn.NONE
        && generation != null
        && otherGeneration != null
        && generation.findWriterAt(startLsn) != otherGeneration.findWriterAt(startLsn)
        && Math.min(node.wal().flushedLsn(), other.wal().flushedLsn()) > startLsn
        && isOnTimelinesOf(other);
  }

  /** Whether the node has streamed its latest WAL directly from the writer of {@code other}. */
  boolean hasStreamedFromWriterOf(WalGeneration other) {
    SimNode upstream = node.upstream();
    return upstream != null
        && upstream.isPrimary()
        && upstream.lineage().writtenGenerations.contains(generation)
        && upstream.lineage().writtenGenerations.contains(other);
  }
}

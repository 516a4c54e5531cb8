package walsim.scenario.judge;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Lists the sets of commits that a snapshot can have seen, and computes the rows for each. A set
 * has the commits that are {@linkplain VisibilityGuarantees guaranteed}, and with each commit those
 * that were visible on its node before it was requested. Sets are indexes into {@link #commits}.
 */
final class SnapshotModel {
  /** A request to commit a transaction that has writes. */
  record Commit(ObservedTransaction transaction, WalEvent event) {}

  /** The commits that a snapshot must see, and those that it can see. */
  record Bounds(BitSet required, BitSet possible) {}

  /** In the order of their starts. */
  final List<Commit> commits = new ArrayList<>();

  final SearchBudget budget;
  private final ObservedHistory history;
  private final Map<Integer, BitSet> predecessors = new HashMap<>();

  SnapshotModel(ObservedHistory history, SearchBudget budget) {
    this.history = history;
    this.budget = budget;
    for (ObservedTransaction transaction : history.transactions) {
      if (!transaction.writes.isEmpty()) {
        transaction.commits.forEach(event -> commits.add(new Commit(transaction, event)));
      }
    }
    commits.sort(
        Comparator.<Commit>comparingLong(commit -> commit.event.time().begin())
            .thenComparingInt(commit -> commit.event.time().firstIndex()));
  }

  BitSet selectCommits(Predicate<Commit> condition) {
    budget.spend(commits.size());
    var selected = new BitSet();
    for (int index = 0; index < commits.size(); index++) {
      selected.set(index, condition.test(commits.get(index)));
    }
    return selected;
  }

  /** Returns the commits that must be visible on {@code node} at {@code time}. */
  BitSet selectGuaranteed(String node, TimeRange time) {
    return selectCommits(commit -> history.guarantees.isVisible(commit.event, node, time));
  }

  /**
   * Returns the commits that write one of {@code tables} and can be visible on {@code node} at
   * {@code time}. A primary gets none from another node.
   */
  BitSet selectPossible(String node, TimeRange time, List<ModelTable> tables) {
    TimeRange promotionTime = history.timeline.findPromotionTime(node, time);
    return selectCommits(commit ->
        commit.event.time().mayPrecede(time)
            && (promotionTime == null
                || commit.event.node().equals(node)
                || commit.event.time().mayPrecede(promotionTime))
            && commit.transaction.writes.stream()
                .anyMatch(write -> tables.contains(write.getTable())));
  }

  /** Returns the bounds for a snapshot of {@code owner}, which does not see its own commit. */
  Bounds computeBounds(
      ObservedSnapshot snapshot, List<ModelTable> tables, ObservedTransaction owner) {
    BitSet possible = selectPossible(snapshot.node, snapshot.time, tables);
    possible.andNot(selectCommits(commit -> commit.transaction == owner));
    return new Bounds(selectGuaranteed(snapshot.node, snapshot.time), possible);
  }

  /** Adds what earlier snapshots have seen on the same node: a running node never goes back. */
  Bounds addSeenCommits(Bounds bounds, ObservedSnapshot snapshot, WriteHypothesis hypothesis) {
    var required = (BitSet) bounds.required.clone();
    budget.spend(hypothesis.seenCommits.size());
    hypothesis.seenCommits.forEach((earlier, seen) -> {
      if (earlier.node.equals(snapshot.node)
          && earlier.time.precedes(snapshot.time)
          && !history.timeline.mayHaveStopped(snapshot.node, earlier.time, snapshot.time)) {
        required.or(seen);
      }
    });
    return new Bounds(required, bounds.possible);
  }

  /** Lists the sets within {@code bounds}, restricted to its possible commits, largest first. */
  List<BitSet> listVisibleSets(Bounds bounds) {
    var base = (BitSet) bounds.required.clone();
    base.and(bounds.possible);
    List<BitSet> sets = List.of(base);
    for (int index = bounds.possible.length() - 1;
        index >= 0;
        index = bounds.possible.previousSetBit(index - 1)) {
      var extended = new ArrayList<BitSet>();
      for (BitSet set : sets) {
        if (!set.get(index)) {
          var larger = (BitSet) getPredecessors(index).clone();
          larger.and(bounds.possible);
          larger.or(set);
          larger.set(index);
          extended.add(larger);
        }
        extended.add(set);
      }
      budget.spend(extended.size());
      sets = extended;
    }
    return sets;
  }

  static boolean containsAll(BitSet set, BitSet subset) {
    var difference = (BitSet) subset.clone();
    difference.andNot(set);
    return difference.isEmpty();
  }

  private BitSet getPredecessors(int index) {
    WalEvent event = commits.get(index).event;
    return predecessors.computeIfAbsent(index, _ -> selectGuaranteed(event.node(), event.time()));
  }

  /** Returns the writes to {@code table} of the transactions of {@code set}, once each. */
  List<TableWrite> listWrites(BitSet set, ModelTable table) {
    var writes = new LinkedHashMap<Integer, TableWrite>();
    for (int index = set.nextSetBit(0); index >= 0; index = set.nextSetBit(index + 1)) {
      for (TableWrite write : commits.get(index).transaction.writes) {
        if (write.getTable() == table) {
          writes.put(write.index, write);
        }
      }
    }
    return List.copyOf(writes.values());
  }

  /**
   * Lists the contents that {@code table} can have for {@code access} if its snapshot sees {@code
   * visible}. TRUNCATE is not MVCC-safe: an older snapshot then sees no rows.
   */
  List<SortedMap<Long, RowVersion>> listContents(
      TableAccess access, ModelTable table, BitSet visible, WriteHypothesis hypothesis) {
    SortedMap<Long, RowVersion> rows = computeRows(table, visible, hypothesis);
    if (rows == null) {
      return List.of();
    }
    var contents = new ArrayList<>(List.of(rows));
    if (access.snapshot().scope != ObservedSnapshot.Scope.STATEMENT
        && mayMissTruncation(access, table, visible)) {
      contents.add(new TreeMap<>());
    }
    contents.forEach(each -> applyOwnWrites(access, each, hypothesis));
    return List.copyOf(contents);
  }

  private boolean mayMissTruncation(TableAccess access, ModelTable table, BitSet visible) {
    BitSet missed =
        selectCommits(commit ->
            commit.transaction != access.transaction()
                && commit.event.time().mayPrecede(access.statement().time()));
    missed.andNot(visible);
    return listWrites(missed, table).stream().anyMatch(TableWrite::isTruncation);
  }

  static void applyOwnWrites(
      TableAccess access, Map<Long, RowVersion> rows, WriteHypothesis hypothesis) {
    for (TableWrite write : access.ownWrites()) {
      if (write.isTruncation()) {
        rows.clear();
      }
      for (RowVersion version : hypothesis.getEffect(write)) {
        rows.compute(version.rowId(), (_, _) -> version.newValues() == null ? null : version);
      }
    }
  }

  /**
   * Returns the rows that the commits of {@code visible} leave, by their ids. Returns null if no
   * correct database has that state: a row's versions fork or have a gap, or a key is not unique.
   */
  @Nullable SortedMap<Long, RowVersion> computeRows(
      ModelTable table, BitSet visible, WriteHypothesis hypothesis) {
    var versions = new ArrayList<RowVersion>();
    listWrites(visible, table).forEach(write -> versions.addAll(hypothesis.getEffect(write)));
    budget.spend(1L + versions.size());
    versions.sort(Comparator.comparingInt(RowVersion::number));
    var rows = new TreeMap<Long, RowVersion>();
    for (RowVersion version : versions) {
      RowVersion previous = rows.put(version.rowId(), version);
      if (previous == null
          ? version.number() != 0
          : previous.newValues() == null
              || !version.equals(previous.createSuccessor(version.newValues()))) {
        return null;
      }
    }
    rows.values().removeIf(version -> version.newValues() == null);
    var keys = new HashSet<Object>();
    return table.getKeyColumns().isEmpty()
            || rows.values().stream()
                .allMatch(row -> keys.add(table.selectIdentity(requireNonNull(row.newValues()))))
        ? rows
        : null;
  }

  /**
   * Returns a guaranteed commit that {@code visible} lacks, if a restart or a promotion of the
   * snapshot's node came after it. Otherwise returns null.
   */
  @Nullable Commit findLostCommit(Bounds bounds, BitSet visible, ObservedSnapshot snapshot) {
    NodeTimeline timeline = history.timeline;
    return bounds.required.stream()
        .filter(index -> bounds.possible.get(index) && !visible.get(index))
        .mapToObj(commits::get)
        .filter(commit ->
            commit.event.node().equals(snapshot.node)
                ? timeline.mayHaveStopped(snapshot.node, commit.event.time(), snapshot.time)
                : timeline.isPrimary(snapshot.node, snapshot.time))
        .findFirst()
        .orElse(null);
  }
}

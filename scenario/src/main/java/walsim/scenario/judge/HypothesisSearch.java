package walsim.scenario.judge;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.check.Violations;

/**
 * Searches depth-first for effects of the writes that explain every observation. It branches on the
 * order of concurrent writes to one table, and on what each can have seen. If there is no
 * explanation, the violation is the failure of the hypothesis that got farthest.
 */
final class HypothesisSearch {
  private final SearchBudget budget;
  private final List<Observation> observations;

  /** The writes that depend on a snapshot, in the order of their ends. */
  private final List<WriteModel> writes = new ArrayList<>();

  private final WriteHypothesis initial;
  private final Deque<WriteHypothesis> stack = new ArrayDeque<>();
  private final Set<List<@Nullable List<RowVersion>>> visited = new HashSet<>();
  private long farthestDepth = -1;
  private @Nullable Supplier<Violations.Violation> farthestFailure;
  private BitSet explained = new BitSet();

  HypothesisSearch(
      int writeCount,
      List<TableWrite> modelledWrites,
      SnapshotModel model,
      List<Observation> observations) {
    this.budget = model.budget;
    this.observations = observations;
    initial = new WriteHypothesis(writeCount);
    for (TableWrite write : modelledWrites) {
      if (write.isInsert()) {
        initial.effects.set(write.index, WriteModel.computeInsertion(write));
      } else {
        writes.add(new WriteModel(write, model));
      }
    }
    writes.sort(Comparator.comparingLong(each -> each.write.getStatement().time().end()));
  }

  Optional<Violations.Violation> findViolation() {
    stack.push(initial);
    while (!stack.isEmpty()) {
      WriteHypothesis hypothesis = stack.pop();
      List<WriteModel> pending =
          writes.stream().filter(each -> hypothesis.effects.get(each.write.index) == null).toList();
      budget.spend(hypothesis.effects.size());
      if (checkObservations(hypothesis, pending.size())) {
        if (pending.isEmpty()) {
          explained = hypothesis.explained;
          return Optional.empty();
        }
        pushSuccessors(hypothesis, pending);
      }
    }
    return Optional.of(requireNonNull(farthestFailure).get());
  }

  /** Whether the search has explained the observation at {@code index}, however it has ended. */
  boolean isExplained(int index) {
    return explained.get(index);
  }

  /** Checks each observation whose writes are known, and returns false if one fails. */
  private boolean checkObservations(WriteHypothesis hypothesis, int pendingCount) {
    for (int index = hypothesis.explained.nextClearBit(0);
        index < observations.size();
        index = hypothesis.explained.nextClearBit(index + 1)) {
      Observation observation = observations.get(index);
      if (hypothesis.hasEffects(observation.getRelevantWrites())) {
        if (!observation.isExplainedBy(hypothesis)) {
          recordFailure(hypothesis, pendingCount, () -> observation.describeViolation(hypothesis));
          return false;
        }
        hypothesis.explained.set(index);
      }
    }
    if (hypothesis.explained.cardinality() > explained.cardinality()) {
      explained = hypothesis.explained;
    }
    return true;
  }

  /** The effects on different tables are independent, so one order of the tables suffices. */
  private void pushSuccessors(WriteHypothesis hypothesis, List<WriteModel> pending) {
    ModelTable table = pending.getFirst().write.getTable();
    List<WriteModel> candidates =
        pending.stream().filter(each -> each.write.getTable() == table).toList();
    for (WriteModel candidate : candidates.reversed()) {
      TableAccess access = candidate.write.access;
      budget.spend(1);
      if (hypothesis.hasEffects(access.ownWrites())
          && candidates.stream()
              .noneMatch(
                  other -> other.write.getStatement().time().precedes(access.statement().time()))) {
        List<List<RowVersion>> effects = candidate.listEffects(hypothesis);
        if (effects.isEmpty()) {
          recordFailure(hypothesis, pending.size(), candidate::describeViolation);
        }
        for (List<RowVersion> effect : effects.reversed()) {
          var successor = new WriteHypothesis(hypothesis, candidate.write, effect);
          if (visited.add(successor.effects)) {
            stack.push(successor);
          }
        }
      }
    }
  }

  private void recordFailure(
      WriteHypothesis hypothesis, int pendingCount, Supplier<Violations.Violation> failure) {
    long depth = (long) writes.size() - pendingCount + hypothesis.explained.cardinality();
    if (depth > farthestDepth) {
      farthestDepth = depth;
      farthestFailure = failure;
    }
  }
}

package walsim.scenario.judge;

import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import walsim.check.RowValues;

/**
 * Searches for an order of transactions whose changes, one transaction after the other, are those
 * that a slot has yielded. The changes of one statement may come in any order.
 */
final class ChangeStreamMatcher {
  /** A row of a {@code changes} step. */
  record Change(String kind, String name, List<@Nullable String> values) {
    @Override
    public String toString() {
      return "the %s%s in \"%s\""
          .formatted(kind, values.isEmpty() ? "" : " of " + RowValues.formatTexts(values), name);
    }
  }

  /** The changes of one statement. Unless {@code isRequired}, any subset of them may appear. */
  record Batch(ObservedStatement statement, List<Change> changes, boolean isRequired) {}

  /** Unless {@code isRequired}, the whole transaction may be absent. */
  record Transaction(TimeRange sendTime, boolean isRequired, List<Batch> batches) {}

  /** The transactions of {@code finished} have yielded the changes before {@code position}. */
  private record State(int position, BitSet finished) {}

  private final List<Transaction> transactions;
  private final List<Change> stream;
  private final SearchBudget budget;

  /** The transactions that must yield at least one change. */
  private final BitSet required = new BitSet();

  /** The longest prefix of the stream that has matched, and why the match has ended there. */
  private int farthestPosition = -1;

  private String farthestProblem = "";

  ChangeStreamMatcher(List<Transaction> transactions, List<Change> stream, SearchBudget budget) {
    this.transactions = transactions;
    this.stream = stream;
    this.budget = budget;
    for (int index = 0; index < transactions.size(); index++) {
      Transaction transaction = transactions.get(index);
      required.set(
          index,
          transaction.isRequired
              && transaction.batches.stream()
                  .anyMatch(batch -> batch.isRequired && !batch.changes.isEmpty()));
    }
  }

  /** Returns empty if an order exists, or else the text that completes "the slot ...". */
  Optional<String> findMismatch() {
    var stack = new ArrayDeque<>(List.of(new State(0, new BitSet())));
    var visited = new HashSet<State>();
    while (!stack.isEmpty()) {
      State state = stack.pop();
      if (state.position == stream.size() && required.stream().allMatch(state.finished::get)) {
        return Optional.empty();
      }
      for (int index = state.finished.nextClearBit(0);
          index < transactions.size();
          index = state.finished.nextClearBit(index + 1)) {
        BitSet finished = finishPredecessors(state.finished, index);
        if (finished != null) {
          for (int end : matchTransaction(index, state.position).tailSet(state.position + 1)) {
            if (visited.add(new State(end, finished))) {
              stack.push(new State(end, finished));
            }
          }
        }
      }
      if (state.position < stream.size() && state.position > farthestPosition) {
        farthestPosition = state.position;
        farthestProblem =
            "yields %s, which is not the next published change"
                .formatted(stream.get(state.position));
      }
    }
    return Optional.of(farthestProblem);
  }

  /**
   * Returns {@code finished} with the transaction at {@code next} and all that precede it, or null
   * if that would skip a required one.
   */
  private @Nullable BitSet finishPredecessors(BitSet finished, int next) {
    budget.spend(1 + transactions.size() / 8);
    var result = (BitSet) finished.clone();
    result.set(next);
    for (int index = 0; index < transactions.size(); index++) {
      if (!result.get(index)
          && transactions.get(index).sendTime.precedes(transactions.get(next).sendTime)) {
        if (required.get(index)) {
          return null;
        }
        result.set(index);
      }
    }
    return result;
  }

  /** Returns each position at which the transaction at {@code index} can end. */
  private SortedSet<Integer> matchTransaction(int index, int start) {
    SortedSet<Integer> positions = new TreeSet<>(List.of(start));
    for (Batch batch : transactions.get(index).batches) {
      var ends = new TreeSet<Integer>();
      for (int position : positions) {
        int end = matchPrefix(batch.changes, position);
        if (!batch.isRequired) {
          for (int shorter = position; shorter <= end; shorter++) {
            ends.add(shorter);
          }
        } else if (end - position == batch.changes.size()) {
          ends.add(end);
        } else if (end >= farthestPosition && (required.get(index) || end > start)) {
          recordMissingChange(batch, position, end);
        }
      }
      positions = ends;
    }
    return positions;
  }

  /**
   * Returns the end of the longest part of the stream from {@code start} within {@code changes}.
   */
  private int matchPrefix(List<Change> changes, int start) {
    budget.spend(1L + changes.size());
    var counts = new HashMap<Change, Integer>();
    changes.forEach(change -> counts.merge(change, 1, Integer::sum));
    int end = start;
    while (end < stream.size() && counts.merge(stream.get(end), -1, Integer::sum) >= 0) {
      end++;
    }
    return end;
  }

  private void recordMissingChange(Batch batch, int start, int end) {
    Change missing =
        ExpectedRows.subtractRows(batch.changes, stream.subList(start, end)).getFirst();
    String expected = missing + ", by " + batch.statement.describe();
    farthestPosition = end;
    farthestProblem =
        stream.subList(end, stream.size()).contains(missing)
            ? "yields " + stream.get(end) + ", but the next published change is " + expected
            : "never yields " + expected;
  }
}

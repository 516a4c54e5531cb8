package walsim.scenario.judge;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import walsim.check.CommitAudit;
import walsim.check.ScanCheck;
import walsim.check.Violations;

/** The queries of one snapshot. One set of commits must explain the rows of all of them. */
final class SnapshotObservation implements Observation {
  private final String checkName;
  private final ObservedSnapshot snapshot;
  private final List<ExpectedRows> queries;
  private final SnapshotModel model;
  private final SnapshotModel.Bounds bounds;
  private final List<TableWrite> relevantWrites = new ArrayList<>();

  SnapshotObservation(
      String checkName,
      List<ExpectedRows> queries,
      SnapshotModel model,
      SnapshotModel.Bounds bounds) {
    this.checkName = checkName;
    this.snapshot = queries.getFirst().read.access.snapshot();
    this.queries = queries;
    this.model = model;
    this.bounds = bounds;
    for (ExpectedRows query : queries) {
      relevantWrites.addAll(model.listWrites(bounds.possible(), query.source));
      relevantWrites.addAll(query.read.access.ownWrites());
    }
  }

  @Override
  public void countChecks(Map<String, Integer> counts) {
    counts.merge(checkName, queries.size(), Integer::sum);
    if (checkName.equals(ScanCheck.NAME)
        && model.findLostCommit(bounds, new BitSet(), snapshot) != null) {
      counts.merge(CommitAudit.NAME, queries.size(), Integer::sum);
    }
  }

  @Override
  public List<TableWrite> getRelevantWrites() {
    return relevantWrites;
  }

  @Override
  public boolean isExplainedBy(WriteHypothesis hypothesis) {
    BitSet seen = null;
    for (BitSet visible : listVisibleSets(hypothesis).reversed()) {
      if ((seen == null || !SnapshotModel.containsAll(visible, seen))
          && isExplainedBy(visible, hypothesis)) {
        seen = seen == null ? (BitSet) visible.clone() : seen;
        seen.and(visible);
      }
    }
    if (seen != null) {
      hypothesis.seenCommits.put(snapshot, seen);
    }
    return seen != null;
  }

  private List<BitSet> listVisibleSets(WriteHypothesis hypothesis) {
    return model.listVisibleSets(model.addSeenCommits(bounds, snapshot, hypothesis));
  }

  private boolean isExplainedBy(BitSet visible, WriteHypothesis hypothesis) {
    return queries.stream().allMatch(query -> countDifferences(query, visible, hypothesis) == 0);
  }

  private long countDifferences(ExpectedRows query, BitSet visible, WriteHypothesis hypothesis) {
    try {
      return findClosestContents(query, visible, hypothesis)
          .map(contents -> query.countDifferences(contents.values()))
          .orElse(Integer.MAX_VALUE);
    } catch (UnmodelledSqlException _) {
      // An expression fails for a row, which the server's plan need not have evaluated it for.
      return 0;
    }
  }

  private Optional<SortedMap<Long, RowVersion>> findClosestContents(
      ExpectedRows query, BitSet visible, WriteHypothesis hypothesis) {
    return model.listContents(query.read.access, query.source, visible, hypothesis).stream()
        .min(Comparator.comparingInt(contents -> query.countDifferences(contents.values())));
  }

  @Override
  public Violations.Violation describeViolation(WriteHypothesis hypothesis) {
    BitSet closest =
        listVisibleSets(hypothesis).stream()
            .min(Comparator.comparingLong(visible -> sumDifferences(visible, hypothesis)))
            .orElseThrow();
    ExpectedRows query =
        queries.stream()
            .filter(each -> countDifferences(each, closest, hypothesis) > 0)
            .findFirst()
            .orElseThrow();
    String problem =
        "the result of %s on %s %s"
            .formatted(
                query.read.access.statement().describe(),
                snapshot.node,
                findClosestContents(query, closest, hypothesis)
                    .map(contents -> query.describeDifferences(contents.values()))
                    .orElse(
                        "shows transactions that cannot all have committed: they change the same version of a row, or insert the same key"));
    return findLostCommit(hypothesis)
        .map(lost ->
            new Violations.Violation(
                CommitAudit.NAME,
                "%s has lost the acknowledged commit of %s: %s"
                    .formatted(snapshot.node, lost.transaction().describe(), problem)))
        .orElse(new Violations.Violation(checkName, problem));
  }

  private long sumDifferences(BitSet visible, WriteHypothesis hypothesis) {
    return queries.stream().mapToLong(query -> countDifferences(query, visible, hypothesis)).sum();
  }

  /** Returns a commit whose loss in a crash or a promotion would explain the rows. */
  private Optional<SnapshotModel.Commit> findLostCommit(WriteHypothesis hypothesis) {
    if (!checkName.equals(ScanCheck.NAME)) {
      return Optional.empty();
    }
    try {
      return model
          .listVisibleSets(new SnapshotModel.Bounds(new BitSet(), bounds.possible()))
          .stream()
          .filter(visible -> isExplainedBy(visible, hypothesis))
          .findFirst()
          .map(visible -> model.findLostCommit(bounds, visible, snapshot));
    } catch (SearchBudget.ExhaustedException _) {
      return Optional.empty();
    }
  }
}

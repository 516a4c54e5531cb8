package walsim.scenario.judge;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import walsim.check.RowValues;
import walsim.check.SlotCheck;
import walsim.check.Violations;
import walsim.scenario.SlotRows;
import walsim.scenario.judge.ChangeStreamMatcher.Change;
import walsim.scenario.judge.PublicationModel.Membership;
import walsim.scenario.judge.PublicationModel.Period;

/**
 * One read of a slot, with the earlier reads that it continues. Their rows must be the published
 * changes of whole transactions, in commit order. A change may be present or absent if its table
 * entered or left the publications between the change and the end of its transaction.
 */
final class SlotObservation implements Observation {
  /**
   * A transaction that the reads can have yielded.
   *
   * @param sendTime when it wrote the record at which a slot sends it
   * @param writes its writes that may be published
   * @param requiredWrites those that are certainly published
   */
  private record Candidate(
      ObservedTransaction transaction,
      TimeRange sendTime,
      boolean isRequired,
      List<TableWrite> writes,
      List<TableWrite> requiredWrites) {}

  private final ObservedHistory history;
  private final PublicationModel publications;
  private final SearchBudget budget;
  private final ObservedSlot slot;
  private final String node;
  private final List<String> publicationNames;
  private final List<ObservedStep> reads;
  private final TimeRange time;
  private final List<Candidate> candidates = new ArrayList<>();
  private final List<TableWrite> relevantWrites = new ArrayList<>();

  /** The changes of modelled tables that the reads have yielded. */
  private final List<Change> changes = new ArrayList<>();

  /** The two-phase steps that the reads have yielded, each with its GID as the name. */
  private final List<Change> twoPhaseSteps = new ArrayList<>();

  SlotObservation(
      ObservedHistory history,
      PublicationModel publications,
      SearchBudget budget,
      ObservedSlot slot,
      List<ObservedStep> reads,
      List<String> publicationNames) {
    this.history = history;
    this.publications = publications;
    this.budget = budget;
    this.slot = slot;
    this.node = slot.creation().node();
    this.reads = reads;
    this.publicationNames = publicationNames;
    this.time = reads.getLast().time();
    for (ObservedStep read : reads) {
      requireNonNull(read.outcome()).findLastRows().orElseThrow().forEach(this::addRow);
    }
    for (ObservedTransaction transaction : history.transactions) {
      if (history.timeline.isSameCluster(transaction.firstStatement.node(), node)) {
        addCandidate(transaction);
      }
    }
  }

  private void addRow(List<@Nullable String> row) {
    String kind = requireNonNull(row.get(0));
    String name = requireNonNull(row.get(1));
    if (SlotRows.TWO_PHASE_STEPS.contains(kind)) {
      twoPhaseSteps.add(new Change(kind, name, List.of()));
    } else if (!SlotRows.OLD_VALUES.contains(kind) && history.getTable(node, name).isModelled()) {
      changes.add(createChange(kind, history.getTable(node, name), row.subList(2, row.size())));
    }
  }

  /** Of a deleted row, only the columns of the replica identity count. */
  private static Change createChange(String kind, ModelTable table, List<@Nullable String> row) {
    return new Change(
        kind,
        table.name,
        switch (kind) {
          case SlotRows.TRUNCATE -> List.of();
          case SlotRows.DELETE -> table.selectIdentity(row);
          default -> row.subList(0, table.getColumns().size());
        });
  }

  private void addCandidate(ObservedTransaction transaction) {
    TimeRange creationTime = slot.creation().time();
    WalEvent prepare = slot.isTwoPhase() ? transaction.prepare : null;
    // A transaction that was prepared before the slot's consistent point is sent at its commit.
    List<WalEvent> sendEvents =
        prepare != null && creationTime.precedes(prepare.time())
            ? List.of(prepare)
            : transaction.commits;
    var times = new ArrayList<>(sendEvents.stream().map(WalEvent::time).toList());
    if (prepare != null && !history.guarantees.isVisible(prepare, node, creationTime)) {
      times.add(sendEvents.isEmpty() ? prepare.time().withoutEnd() : prepare.time());
    }
    TimeRange sendTime = times.stream().reduce(TimeRange::merge).orElse(null);
    if (sendTime == null
        || !sendTime.mayPrecede(time)
        || history.guarantees.isAnyVisible(sendEvents, node, creationTime)) {
      return;
    }
    boolean isRequired =
        sendEvents.stream().allMatch(each -> creationTime.precedes(each.time()) && each.isFlushed())
            && history.guarantees.isAnyVisible(sendEvents, node, time)
            && !mayHaveBeenConsumed(sendTime);
    var candidate =
        new Candidate(transaction, sendTime, isRequired, new ArrayList<>(), new ArrayList<>());
    transaction.writes.forEach(write -> addWrite(candidate, write));
    if (!candidate.writes.isEmpty()) {
      candidates.add(candidate);
      relevantWrites.addAll(candidate.writes);
    }
  }

  private boolean mayHaveBeenConsumed(TimeRange sendTime) {
    return slot.reads().stream()
        .anyMatch(read -> read.time().mayBeBetween(sendTime, time) && !reads.contains(read));
  }

  private void addWrite(Candidate candidate, TableWrite write) {
    if (!write.getTable().isModelled() || write.isDrop()) {
      return;
    }
    ObservedStatement statement = write.getStatement();
    var period =
        new Period(statement.node(), statement.time(), candidate.sendTime, candidate.transaction);
    Membership membership = publications.getMembership(write.getTable(), publicationNames, period);
    if (membership != Membership.NEVER) {
      candidate.writes.add(write);
    }
    // The decoding of a prepared transaction stops when it finds that it has been rolled back.
    if (membership == Membership.ALWAYS && !candidate.transaction.mayHaveRolledBack(time)) {
      candidate.requiredWrites.add(write);
    }
  }

  @Override
  public void countChecks(Map<String, Integer> counts) {
    counts.merge(SlotCheck.NAME, 1, Integer::sum);
  }

  @Override
  public List<TableWrite> getRelevantWrites() {
    return relevantWrites;
  }

  @Override
  public boolean isExplainedBy(WriteHypothesis hypothesis) {
    return findProblem(hypothesis).isEmpty();
  }

  @Override
  public Violations.Violation describeViolation(WriteHypothesis hypothesis) {
    return new Violations.Violation(
        SlotCheck.NAME,
        "up to %s, slot \"%s\" %s"
            .formatted(
                reads.getLast().describe(), slot.name(), findProblem(hypothesis).orElseThrow()));
  }

  private Optional<String> findProblem(WriteHypothesis hypothesis) {
    var transactions = new ArrayList<ChangeStreamMatcher.Transaction>();
    for (Candidate candidate : candidates) {
      var batches = new ArrayList<ChangeStreamMatcher.Batch>();
      for (TableWrite write : candidate.writes) {
        batches.add(
            new ChangeStreamMatcher.Batch(
                write.getStatement(),
                listChanges(write, hypothesis),
                candidate.requiredWrites.contains(write)));
      }
      transactions.add(
          new ChangeStreamMatcher.Transaction(candidate.sendTime, candidate.isRequired, batches));
    }
    return new ChangeStreamMatcher(transactions, changes, budget)
        .findMismatch()
        .or(this::findTwoPhaseProblem);
  }

  private static List<Change> listChanges(TableWrite write, WriteHypothesis hypothesis) {
    ModelTable table = write.getTable();
    if (write.isTruncation()) {
      return List.of(createChange(SlotRows.TRUNCATE, table, List.of()));
    }
    var expected = new ArrayList<Change>();
    for (RowVersion version : hypothesis.getEffect(write)) {
      RowValues row = version.newValues() != null ? version.newValues() : version.oldValues();
      String kind =
          version.newValues() == null
              ? SlotRows.DELETE
              : version.oldValues() == null ? SlotRows.INSERT : SlotRows.UPDATE;
      expected.add(
          createChange(
              kind, table, ModelTable.formatRow(table.getColumns(), requireNonNull(row).values())));
    }
    return List.copyOf(expected);
  }

  /** Checks the outcomes of the prepared transactions whose GID is unique. */
  private Optional<String> findTwoPhaseProblem() {
    for (ObservedTransaction transaction : history.transactions) {
      String gid = transaction.gid;
      if (transaction.prepare == null
          || history.transactions.stream().filter(each -> each.gid.equals(gid)).count() > 1) {
        continue;
      }
      boolean hasPrepare = hasStep(SlotRows.PREPARE, gid);
      boolean hasCommit = hasStep(SlotRows.COMMIT_PREPARED, gid);
      boolean hasRollback = hasStep(SlotRows.ROLLBACK_PREPARED, gid);
      String problem = null;
      if ((hasCommit && transaction.commits.isEmpty())
          || (hasRollback && transaction.rollbacks.isEmpty())) {
        problem = "yields an outcome that no client requested for";
      } else if (hasCommit && !hasPrepare && !mayHaveBeenConsumed(transaction.prepare.time())) {
        problem = "yields COMMIT PREPARED without the PREPARE of";
      } else if (hasPrepare
          && !hasCommit
          && !mayHaveBeenConsumed(reads.getFirst().time())
          && history.guarantees.isAnyVisible(transaction.commits, node, time)) {
        problem = "never yields the COMMIT PREPARED of";
      }
      if (problem != null) {
        return Optional.of(problem + " '" + gid + "', " + transaction.describe());
      }
    }
    return Optional.empty();
  }

  private boolean hasStep(String kind, String gid) {
    return twoPhaseSteps.contains(new Change(kind, gid, List.of()));
  }
}

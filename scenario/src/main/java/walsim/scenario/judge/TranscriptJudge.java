package walsim.scenario.judge;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import walsim.check.CommitAudit;
import walsim.check.LockCheck;
import walsim.check.ScanCheck;
import walsim.check.SlotCheck;
import walsim.check.SubscriberCheck;
import walsim.check.Violations;
import walsim.engine.error.SqlState;
import walsim.scenario.Action;
import walsim.scenario.Transcript;
import walsim.sql.Sql;

/**
 * Runs the checks that need only a transcript. Each is sound: it accepts whatever some order of the
 * concurrent steps explains, and counts an observation as unjudged if it lacks the knowledge.
 */
public final class TranscriptJudge {
  /** Several steps of the checks take quadratic time. */
  private static final int MAX_STATEMENT_COUNT = 3000;

  private final ObservedHistory history;
  private final PublicationModel publications;
  private final SubscriptionModel subscriptions;
  private final SnapshotModel model;
  private final List<Violations.Violation> violations = new ArrayList<>();
  private final Map<String, Integer> totalCounts = new TreeMap<>();
  private final Map<String, Integer> judgedCounts = new TreeMap<>();

  private TranscriptJudge(ObservedHistory history) {
    this.history = history;
    publications = new PublicationModel(history);
    subscriptions = new SubscriptionModel(history, publications);
    model = new SnapshotModel(history, new SearchBudget());
  }

  /** The result has at most one violation of the locks, of prepared transactions, and of rows. */
  public static TranscriptCheckResult judge(Transcript transcript) {
    long statementCount = transcript.scenario().streamStatements().count();
    return statementCount > MAX_STATEMENT_COUNT
        ? new TranscriptCheckResult(
            List.of(), Map.of(), Map.of(ScanCheck.NAME, (int) statementCount))
        : new TranscriptJudge(new ObservedHistory(transcript)).runChecks();
  }

  /** Returns {@code transcript} with the violations of these checks before its own. */
  public static Transcript addViolations(Transcript transcript) {
    var all = new ArrayList<>(judge(transcript).violations());
    all.addAll(transcript.violations());
    return new Transcript(transcript.scenario(), transcript.entries(), List.copyOf(all));
  }

  private TranscriptCheckResult runChecks() {
    countObservations();
    if (!history.hasUnknownEffects) {
      checkLocks();
      checkPreparedTransactions();
      checkRows();
    }
    var unjudgedCounts = new TreeMap<>(totalCounts);
    judgedCounts.forEach((check, count) -> unjudgedCounts.merge(check, -count, Integer::sum));
    unjudgedCounts.values().removeIf(count -> count <= 0);
    return new TranscriptCheckResult(List.copyOf(violations), judgedCounts, unjudgedCounts);
  }

  private void countObservations() {
    history.locks.forEach(_ -> totalCounts.merge(LockCheck.NAME, 1, Integer::sum));
    for (TableRead read : history.reads) {
      totalCounts.merge(getCheckName(read), 1, Integer::sum);
    }
    listSlotReads().forEach(_ -> totalCounts.merge(SlotCheck.NAME, 1, Integer::sum));
  }

  private String getCheckName(TableRead read) {
    return subscriptions.isSubscriber(read.access.table().cluster)
        ? SubscriberCheck.NAME
        : ScanCheck.NAME;
  }

  private List<ObservedStep> listSlotReads() {
    return history.steps.stream()
        .filter(step -> step.action() instanceof Action.Changes && step.hasSucceeded())
        .toList();
  }

  private void checkLocks() {
    var check = new LockExclusionCheck(history);
    history.locks.stream()
        .flatMap(lock -> check.findViolation(lock).stream())
        .findFirst()
        .ifPresent(violations::add);
    history.locks.forEach(_ -> judgedCounts.merge(LockCheck.NAME, 1, Integer::sum));
  }

  /** A COMMIT PREPARED or ROLLBACK PREPARED must find each prepare that is guaranteed. */
  private void checkPreparedTransactions() {
    for (ObservedStatement statement : history.statements) {
      if (statement.sql() instanceof Sql.FinishPrepared finish
          && statement.hasFailedWith(SqlState.UNDEFINED_OBJECT)) {
        for (ObservedTransaction transaction : history.transactions) {
          if (transaction.prepare != null
              && transaction.gid.equals(finish.gid())
              && !transaction.mayHaveFinished(statement.time())
              && history.guarantees.isVisible(
                  transaction.prepare, statement.node(), statement.time())) {
            violations.add(
                new Violations.Violation(
                    CommitAudit.NAME,
                    "%s has lost the acknowledged prepare of %s: %s failed with %s"
                        .formatted(
                            statement.node(),
                            transaction.describe(),
                            statement.describe(),
                            statement.error())));
            return;
          }
        }
      }
    }
  }

  /** Starts again without a table if the model turns out to lack the effect of a write to it. */
  private void checkRows() {
    try {
      List<Observation> observations = listObservations();
      List<TableWrite> writes =
          history.writes.stream()
              .filter(write -> write.getTable().isModelled())
              .filter(write -> !subscriptions.isSubscriber(write.getTable().cluster))
              .toList();
      runSearch(
          new HypothesisSearch(history.writes.size(), writes, model, observations), observations);
    } catch (UnmodelledSqlException e) {
      e.table.exclude();
      checkRows();
    } catch (SearchBudget.ExhaustedException _) {
      // Every observation stays unjudged.
    }
  }

  private void runSearch(HypothesisSearch search, List<Observation> observations) {
    try {
      search.findViolation().ifPresent(violations::add);
    } catch (SearchBudget.ExhaustedException _) {
      // The observations that no hypothesis has reached stay unjudged.
    }
    for (int index = 0; index < observations.size(); index++) {
      if (search.isExplained(index)) {
        observations.get(index).countChecks(judgedCounts);
      }
    }
  }

  private List<Observation> listObservations() {
    var observations = new ArrayList<Observation>();
    var readsBySnapshot = new LinkedHashMap<ObservedSnapshot, List<TableRead>>();
    for (TableRead read : history.reads) {
      readsBySnapshot.computeIfAbsent(read.access.snapshot(), _ -> new ArrayList<>()).add(read);
    }
    readsBySnapshot.forEach((snapshot, reads) -> addSnapshot(snapshot, reads, observations));
    listSlotReads().forEach(read -> addSlotRead(read, observations));
    return observations;
  }

  private void addSnapshot(
      ObservedSnapshot snapshot, List<TableRead> reads, List<Observation> observations) {
    var queries = new ArrayList<ExpectedRows>();
    boolean isSubscriber = subscriptions.isSubscriber(snapshot.node);
    SubscriptionModel.Source subscribed = null;
    for (TableRead read : reads) {
      SubscriptionModel.Source source = isSubscriber ? subscriptions.findSource(read) : null;
      subscribed = source != null ? source : subscribed;
      if (isSubscriber ? source != null : read.access.table().isModelled()) {
        try {
          queries.add(
              new ExpectedRows(read, source != null ? source.table() : read.access.table()));
        } catch (UnmodelledSqlException _) {
          // Only this query stays unjudged.
        }
      }
    }
    if (queries.isEmpty()) {
      return;
    }
    List<ModelTable> tables = queries.stream().map(query -> query.source).toList();
    SnapshotModel.Bounds bounds =
        subscribed == null
            ? model.computeBounds(snapshot, tables, reads.getFirst().access.transaction())
            : new SnapshotModel.Bounds(
                model.selectGuaranteed(subscribed.publisher(), subscribed.catchUpTime()),
                model.selectPossible(subscribed.publisher(), snapshot.time, tables));
    observations.add(
        new SnapshotObservation(getCheckName(reads.getFirst()), queries, model, bounds));
  }

  private void addSlotRead(ObservedStep read, List<Observation> observations) {
    var changes = (Action.Changes) read.action();
    ObservedSlot slot = ObservedSlot.find(history, changes);
    if (slot == null || subscriptions.isSubscriber(changes.subject())) {
      return;
    }
    List<ObservedStep> reads = slot.listContinuousReads(read, history.timeline);
    boolean readsAll = changes.publications().isEmpty();
    var period =
        new PublicationModel.Period(changes.subject(), reads.getFirst().time(), read.time(), null);
    if (!readsAll || publications.hasStableNames(period)) {
      List<String> names = readsAll ? publications.listNames() : changes.publications();
      observations.add(
          new SlotObservation(history, publications, model.budget, slot, reads, names));
    }
  }
}

package walsim.scenario.judge;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import walsim.engine.settings.SynchronousCommitLevel;
import walsim.scenario.Action;
import walsim.scenario.Scenario;
import walsim.scenario.Transcript;
import walsim.sql.Sql;

/** The transactions, reads, writes and locks of a transcript. */
final class ObservedHistory {
  /** A successful call of pg_export_snapshot. */
  record Export(ObservedSnapshot snapshot, ObservedTransaction transaction) {}

  final Scenario scenario;
  final List<ObservedStep> steps;
  final List<ObservedStatement> statements;
  final CommitSettings commitSettings;
  final NodeTimeline timeline;
  final VisibilityGuarantees guarantees;
  final List<ObservedTransaction> transactions = new ArrayList<>();
  final List<TableWrite> writes = new ArrayList<>();
  final List<TableRead> reads = new ArrayList<>();
  final List<TableLock> locks = new ArrayList<>();
  final List<Export> exports = new ArrayList<>();

  /** Whether a statement may have had an effect that the model does not know. */
  boolean hasUnknownEffects;

  private final Map<List<String>, ModelTable> tables = new LinkedHashMap<>();

  ObservedHistory(Transcript transcript) {
    scenario = transcript.scenario();
    steps = ObservedStep.listAll(transcript);
    statements = ObservedStatement.listAll(scenario, steps);
    commitSettings = new CommitSettings(scenario, statements);
    timeline = new NodeTimeline(scenario, steps, statements);
    guarantees = new VisibilityGuarantees(timeline, commitSettings, steps);
    var sessions = new HashMap<String, SessionTracker>();
    for (ObservedStatement statement : statements) {
      sessions
          .computeIfAbsent(statement.session(), _ -> new SessionTracker(this))
          .addStatement(statement);
    }
    transactions.stream().filter(each -> each.prepare != null).forEach(this::addPreparedOutcomes);
    hasUnknownEffects |= steps.stream().anyMatch(ObservedHistory::hasHiddenAttempts);
  }

  /** A transcript has only the last attempt of a polled step. */
  private static boolean hasHiddenAttempts(ObservedStep step) {
    return step.step().expectation().isPolled()
        && step.action() instanceof Action.Query query
        && query.statements().stream()
            .anyMatch(
                each -> !(each.sql() instanceof Sql.Select || each.sql() instanceof Sql.Utility));
  }

  /** Returns the table {@code name} of the cluster of {@code node}. */
  ModelTable getTable(String node, String name) {
    return tables.computeIfAbsent(
        List.of(timeline.getCluster(node), name), key -> new ModelTable(key.getFirst(), name));
  }

  private void addPreparedOutcomes(ObservedTransaction transaction) {
    WalEvent prepare = requireNonNull(transaction.prepare);
    for (ObservedStatement statement : statements) {
      if (statement.sql() instanceof Sql.FinishPrepared finish
          && statement.mayHaveSucceeded()
          && mayFinish(statement, finish.gid(), transaction)) {
        SynchronousCommitLevel level = commitSettings.getTwoPhaseLevel(statement);
        level = finish.commit() ? level : level.limitToFlush();
        boolean isAmbiguous =
            statement.hasVariables()
                || transactions.stream()
                    .anyMatch(
                        other -> other != transaction && mayFinish(statement, finish.gid(), other));
        (finish.commit() ? transaction.commits : transaction.rollbacks)
            .add(
                isAmbiguous
                    ? new WalEvent(statement.node(), statement.time().withoutEnd(), false, level)
                    : WalEvent.of(statement, level));
      }
    }
    for (ObservedStep step : steps) {
      if (step.action() instanceof Action.Converge converge
          && prepare.time().mayPrecede(step.time())) {
        addConvergenceOutcomes(transaction, prepare, step, converge.commitsPrepared());
      }
    }
  }

  /** Whether {@code statement}, which names {@code gid}, may find {@code transaction} prepared. */
  private boolean mayFinish(
      ObservedStatement statement, String gid, ObservedTransaction transaction) {
    return transaction.prepare != null
        && (transaction.gid.equals(gid) || statement.hasVariables())
        && timeline.isSameCluster(transaction.prepare.node(), statement.node())
        && transaction.prepare.time().mayPrecede(statement.time())
        && !hasFinished(transaction, statement.node(), statement.time());
  }

  private boolean hasFinished(ObservedTransaction transaction, String node, TimeRange time) {
    return guarantees.isAnyVisible(transaction.commits, node, time)
        || guarantees.isAnyVisible(transaction.rollbacks, node, time);
  }

  /** A {@code converge} finishes a prepared transaction on each primary that has it. */
  private void addConvergenceOutcomes(
      ObservedTransaction transaction, WalEvent prepare, ObservedStep step, boolean commits) {
    boolean isPending = step.hasSucceeded() && !transaction.mayHaveFinished(step.time());
    for (Scenario.NodeSpec spec : scenario.nodes()) {
      String node = spec.name();
      if (timeline.isSameCluster(node, prepare.node())
          && !timeline.isStandby(node, step.time())
          && !hasFinished(transaction, node, step.time())) {
        boolean isCertain = isPending && guarantees.isVisible(prepare, node, step.getCatchUpTime());
        (commits ? transaction.commits : transaction.rollbacks)
            .add(new WalEvent(node, step.getRepairTime(), isCertain, SynchronousCommitLevel.LOCAL));
      }
    }
  }
}

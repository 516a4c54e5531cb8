package walsim.scenario.judge;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a client knows of one transaction. {@link SessionTracker} fills it in. */
final class ObservedTransaction {
  final ObservedStatement firstStatement;

  /** The writes that no ROLLBACK TO has undone, in order. */
  final List<TableWrite> writes = new ArrayList<>();

  /** The statements on publications and the DROP TABLEs that no ROLLBACK TO has undone. */
  final List<ObservedStatement> publicationCommands = new ArrayList<>();

  /**
   * The requests that have or may have committed it. A prepared transaction can have several, on
   * the two sides of a promotion.
   */
  final List<WalEvent> commits = new ArrayList<>();

  /** The requests that have or may have rolled it back after its prepare. */
  final List<WalEvent> rollbacks = new ArrayList<>();

  @Nullable WalEvent prepare;

  /** Empty unless it has a {@link #prepare}. */
  String gid = "";

  /** When it certainly no longer belonged to its session, or null. */
  @Nullable TimeRange endTime;

  ObservedTransaction(ObservedStatement firstStatement) {
    this.firstStatement = firstStatement;
  }

  /** Whether a request to commit it or to roll back its prepare may precede {@code time}. */
  boolean mayHaveFinished(TimeRange time) {
    return commits.stream().anyMatch(commit -> commit.time().mayPrecede(time))
        || mayHaveRolledBack(time);
  }

  boolean mayHaveRolledBack(TimeRange time) {
    return rollbacks.stream().anyMatch(rollback -> rollback.time().mayPrecede(time));
  }

  String describe() {
    return "the transaction that %s began at line %s"
        .formatted(firstStatement.session(), firstStatement.line());
  }
}

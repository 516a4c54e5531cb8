package walsim.scenario.judge;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.scenario.Action;
import walsim.sql.Expression;
import walsim.sql.SelectStatement;
import walsim.sql.Sql;

/**
 * A logical slot that one statement created, and that only {@code changes} steps have consumed.
 *
 * @param reads every attempt to read it, in the order of their starts
 */
record ObservedSlot(
    String name, ObservedStatement creation, boolean isTwoPhase, List<ObservedStep> reads) {
  private static final String CREATE_FUNCTION = "pg_create_logical_replication_slot";
  private static final int TWO_PHASE_ARGUMENT = 3;

  /** Returns the slot that {@code read} reads, or null if the history does not determine it. */
  static @Nullable ObservedSlot find(ObservedHistory history, Action.Changes read) {
    List<ObservedStatement> uses =
        history.statements.stream()
            .filter(statement -> statement.node().equals(read.subject()))
            .filter(statement -> mayChangeSlot(statement, read.slot()))
            .toList();
    List<Expression> arguments =
        uses.size() == 1 ? listCreationArguments(uses.getFirst()) : List.of();
    boolean isSubscribed =
        history.statements.stream()
            .anyMatch(statement ->
                statement.sql() instanceof Sql.CreateSubscription create
                    && create.options().name().equals(read.slot()));
    if (arguments.isEmpty()
        || isSubscribed
        || !arguments.subList(Math.min(2, arguments.size()), arguments.size()).stream()
            .allMatch(Expression.BooleanLiteral.class::isInstance)) {
      return null;
    }
    return new ObservedSlot(
        read.slot(),
        uses.getFirst(),
        arguments.size() > TWO_PHASE_ARGUMENT
            && arguments.get(TWO_PHASE_ARGUMENT).equals(new Expression.BooleanLiteral(true)),
        history.steps.stream()
            .filter(step ->
                step.action() instanceof Action.Changes other
                    && other.subject().equals(read.subject())
                    && other.slot().equals(read.slot()))
            .toList());
  }

  /** A statement may take the name from a view, and may consume changes before it fails. */
  static boolean mayChangeSlot(ObservedStatement statement, String name) {
    return (statement.mentions("'" + name + "'") || statement.mentions("slot_name"))
        && (statement.mentions("slot_advance")
            || statement.mentions("slot_get")
            || (statement.mayHaveSucceeded() && statement.mentions("_replication_slot(")));
  }

  private static List<Expression> listCreationArguments(ObservedStatement statement) {
    return statement.hasSucceeded()
            && statement.sql() instanceof Sql.Select select
            && select.query().from() != null
            && select.query().from().item() instanceof SelectStatement.FunctionReference function
            && function.call().name().equals(CREATE_FUNCTION)
        ? function.call().arguments()
        : List.of();
  }

  /**
   * Returns the longest sequence of successful reads up to {@code last} whose results form one
   * stream: they have the same publications, and no other read or restart came between them.
   */
  List<ObservedStep> listContinuousReads(ObservedStep last, NodeTimeline timeline) {
    var sequence = new ArrayList<>(List.of(last));
    for (int index = reads.indexOf(last) - 1; index >= 0; index--) {
      ObservedStep previous = reads.get(index);
      if (!previous.hasSucceeded()
          || !previous.action().equals(last.action())
          || timeline.mayHaveStopped(creation.node(), previous.time(), last.time())
          || overlapsOtherRead(previous)
          || overlapsOtherRead(sequence.getFirst())) {
        break;
      }
      sequence.addFirst(previous);
    }
    return sequence;
  }

  private boolean overlapsOtherRead(ObservedStep read) {
    return reads.stream().filter(each -> each.time().mayBeBetween(read.time(), read.time())).count()
        > 1;
  }
}

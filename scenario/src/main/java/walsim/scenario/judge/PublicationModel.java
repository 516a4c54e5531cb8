package walsim.scenario.judge;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import walsim.sql.SchemaCommand;
import walsim.sql.Sql;

/** Whether some publications contain a table throughout a period, from the clients' commands. */
final class PublicationModel {
  /** Whether a table is published throughout a period, in no part of it, or neither is certain. */
  enum Membership {
    ALWAYS,
    UNKNOWN,
    NEVER
  }

  /**
   * A period on {@code node}.
   *
   * @param viewer a transaction whose own commands count before its commit, or null
   */
  record Period(String node, TimeRange from, TimeRange to, @Nullable ObservedTransaction viewer) {}

  private record Command(ObservedTransaction transaction, ObservedStatement statement) {}

  private final ObservedHistory history;
  private final List<Command> commands = new ArrayList<>();

  PublicationModel(ObservedHistory history) {
    this.history = history;
    for (ObservedTransaction transaction : history.transactions) {
      transaction.publicationCommands.forEach(each -> commands.add(new Command(transaction, each)));
    }
  }

  /** Returns the name of each publication that a client has tried to create. */
  List<String> listNames() {
    return commands.stream()
        .map(command -> command.statement.sql())
        .filter(Sql.CreatePublication.class::isInstance)
        .map(sql -> ((Sql.CreatePublication) sql).name())
        .distinct()
        .toList();
  }

  /** Whether the set of publications is the same throughout {@code period}. */
  boolean hasStableNames(Period period) {
    return commands.stream()
        .filter(command ->
            command.statement.sql() instanceof Sql.CreatePublication
                || command.statement.sql() instanceof Sql.DropPublication)
        .allMatch(command -> !mayApply(command, period) || hasApplied(command, period));
  }

  Membership getMembership(ModelTable table, List<String> publications, Period period) {
    Membership result = Membership.NEVER;
    for (String publication : publications) {
      List<Command> additions = listCommands(table, period, sql -> adds(sql, publication, table));
      for (Command addition : additions) {
        boolean hasAllTables =
            addition.statement.sql() instanceof Sql.CreatePublication create && create.allTables();
        List<Command> removals =
            listCommands(table, period, sql -> removes(sql, publication, table, hasAllTables));
        if (hasApplied(addition, period)
            && removals.stream().allMatch(removal -> precedes(removal, addition))) {
          return Membership.ALWAYS;
        }
        if (removals.stream()
            .noneMatch(removal -> hasApplied(removal, period) && precedes(addition, removal))) {
          result = Membership.UNKNOWN;
        }
      }
    }
    return result;
  }

  /** Whether any command may have removed {@code table} from one of {@code publications}. */
  boolean mayHaveRemoved(ModelTable table, List<String> publications, Period period) {
    return publications.stream()
        .anyMatch(name ->
            !listCommands(table, period, sql -> removes(sql, name, table, false)).isEmpty());
  }

  private List<Command> listCommands(ModelTable table, Period period, Predicate<Sql> condition) {
    return commands.stream()
        .filter(command -> history.timeline.isSameCluster(command.statement.node(), table.cluster))
        .filter(command -> condition.test(command.statement.sql()) && mayApply(command, period))
        .toList();
  }

  private static boolean adds(Sql sql, String publication, ModelTable table) {
    return switch (sql) {
      case Sql.CreatePublication(String name, boolean allTables, List<String> tables) ->
          name.equals(publication) && (allTables || tables.contains(table.name));
      case Sql.AlterPublication(String name, var operation, List<String> tables) ->
          name.equals(publication)
              && operation != Sql.PublicationOperation.DROP
              && tables.contains(table.name);
      default -> false;
    };
  }

  private static boolean removes(
      Sql sql, String publication, ModelTable table, boolean hasAllTables) {
    return switch (sql) {
      case Sql.DropPublication drop -> drop.name().equals(publication);
      case Sql.AlterPublication(String name, var operation, List<String> tables) ->
          name.equals(publication)
              && operation != Sql.PublicationOperation.ADD
              && tables.contains(table.name) == (operation == Sql.PublicationOperation.DROP);
      case SchemaCommand.Drop drop -> !hasAllTables && drop.names().contains(table.name);
      default -> false;
    };
  }

  private static boolean mayApply(Command command, Period period) {
    return command.transaction == period.viewer
        || command.transaction.commits.stream()
            .anyMatch(commit -> commit.time().mayPrecede(period.to));
  }

  private boolean hasApplied(Command command, Period period) {
    return command.transaction == period.viewer
        ? command.statement.time().precedes(period.from)
        : history.guarantees.isAnyVisible(command.transaction.commits, period.node, period.from);
  }

  /** Whether {@code later} certainly saw the effect of {@code earlier}. */
  private boolean precedes(Command earlier, Command later) {
    TimeRange time = later.statement.time();
    return hasApplied(earlier, new Period(later.statement.node(), time, time, later.transaction));
  }
}

package walsim.scenario.judge;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.logical.subscribe.SubscriptionCommands;
import walsim.scenario.Action;
import walsim.scenario.judge.PublicationModel.Membership;
import walsim.scenario.judge.PublicationModel.Period;
import walsim.sql.Sql;

/**
 * Determines when a subscriber's table must have a state of its publisher's table. That needs a
 * cluster with one subscription, which has copied the table and has caught up since.
 */
final class SubscriptionModel {
  /** The table has all that was visible on {@code publisher} at {@code catchUpTime}. */
  record Source(String publisher, ModelTable table, TimeRange catchUpTime) {}

  private final ObservedHistory history;
  private final PublicationModel publications;

  /** The commands on subscriptions that have or may have succeeded. */
  private final List<ObservedStatement> commands = new ArrayList<>();

  SubscriptionModel(ObservedHistory history, PublicationModel publications) {
    this.history = history;
    this.publications = publications;
    for (ObservedStatement statement : history.statements) {
      if (statement.sql() instanceof Sql.SubscriptionCommand && statement.mayHaveSucceeded()) {
        commands.add(statement);
      }
    }
  }

  /** Whether the cluster of {@code node} may have rows that none of its own clients wrote. */
  boolean isSubscriber(String node) {
    return !listCommands(node).isEmpty();
  }

  private List<ObservedStatement> listCommands(String node) {
    return commands.stream()
        .filter(command -> history.timeline.isSameCluster(command.node(), node))
        .toList();
  }

  /** Returns what determines the rows of {@code read} on a subscriber, or null. */
  @Nullable Source findSource(TableRead read) {
    ObservedSnapshot snapshot = read.access.snapshot();
    List<ObservedStatement> own = listCommands(snapshot.node);
    if (!(own.getFirst().sql() instanceof Sql.CreateSubscription(var options))
        || !options.copyData()
        || !own.subList(1, own.size()).stream().allMatch(SubscriptionModel::keepsCopy)
        || isSlotRead(options.name())) {
      return null;
    }
    String publisher = options.publisher();
    ModelTable source = history.getTable(publisher, read.access.table().name);
    var lifetime = new Period(publisher, TimeRange.START, read.access.statement().time(), null);
    TimeRange catchUpTime = findCatchUp(snapshot, options, own);
    if (catchUpTime == null) {
      return null;
    }
    boolean isCopy =
        source.isModelled()
            && !isSubscriber(publisher)
            && source.hasDefinitionOf(read.access.table())
            && !isModifiedLocally(read)
            && hasStayedPrimary(publisher, snapshot.time)
            && hasStayedPrimary(snapshot.node, snapshot.time)
            && !publications.mayHaveRemoved(source, options.publications(), lifetime)
            && own.stream()
                .anyMatch(each -> hasAdded(each, source, options, snapshot, catchUpTime));
    return isCopy ? new Source(publisher, source, catchUpTime) : null;
  }

  private static boolean keepsCopy(ObservedStatement command) {
    return command.sql() instanceof Sql.EnableSubscription
        || command.sql() instanceof Sql.SetSubscriptionFailover
        || (command.sql() instanceof Sql.RefreshSubscription refresh && refresh.copyData());
  }

  private boolean isSlotRead(String name) {
    return history.steps.stream()
            .anyMatch(
                step -> step.action() instanceof Action.Changes read && read.slot().equals(name))
        || history.statements.stream().anyMatch(each -> ObservedSlot.mayChangeSlot(each, name));
  }

  private boolean isModifiedLocally(TableRead read) {
    return !read.access.ownWrites().isEmpty()
        || history.transactions.stream()
            .filter(transaction -> !transaction.commits.isEmpty())
            .flatMap(transaction -> transaction.writes.stream())
            .anyMatch(write -> write.getTable() == read.access.table());
  }

  private boolean hasStayedPrimary(String node, TimeRange time) {
    return TimeRange.START.equals(history.timeline.findPromotionTime(node, time));
  }

  /** Returns the last catch-up before {@code snapshot} that has waited for the subscription. */
  private @Nullable TimeRange findCatchUp(
      ObservedSnapshot snapshot,
      SubscriptionCommands.CreateOptions options,
      List<ObservedStatement> own) {
    for (ObservedStep step : history.steps.reversed()) {
      boolean isCatchUp =
          step.isConvergence()
              || (step.isNodeCommand(Action.NodeCommand.CATCH_UP)
                  && step.action().subject().equals(snapshot.node)
                  && isEnabled(own, step.time()));
      if (isCatchUp && step.hasSucceeded()) {
        TimeRange time = step.getCatchUpTime();
        if (time.precedes(snapshot.time)
            && history.timeline.isRunning(options.publisher(), time)
            && !history.timeline.mayHaveStopped(snapshot.node, time, snapshot.time)) {
          return time;
        }
      }
    }
    return null;
  }

  private boolean isEnabled(List<ObservedStatement> own, TimeRange time) {
    return own.stream()
        .filter(enabling -> setsEnabled(enabling, true) && hasApplied(enabling, time))
        .anyMatch(enabling ->
            own.stream()
                .noneMatch(other ->
                    setsEnabled(other, false)
                        && getCommit(other).time().mayBeBetween(enabling.time(), time)));
  }

  private static boolean setsEnabled(ObservedStatement command, boolean enabled) {
    return (command.sql() instanceof Sql.EnableSubscription alter && alter.enabled() == enabled)
        || (command.sql() instanceof Sql.CreateSubscription create
            && create.options().enabled() == enabled);
  }

  private boolean hasApplied(ObservedStatement command, TimeRange time) {
    return history.guarantees.isVisible(getCommit(command), command.node(), time);
  }

  private WalEvent getCommit(ObservedStatement command) {
    return WalEvent.of(command, history.commitSettings.getLevel(command));
  }

  /** Whether {@code command} has made {@code source} part of the subscription by the catch-up. */
  private boolean hasAdded(
      ObservedStatement command,
      ModelTable source,
      SubscriptionCommands.CreateOptions options,
      ObservedSnapshot snapshot,
      TimeRange catchUpTime) {
    var period = new Period(options.publisher(), command.time(), snapshot.time, null);
    return (command.sql() instanceof Sql.CreateSubscription
            || command.sql() instanceof Sql.RefreshSubscription)
        && command.node().equals(snapshot.node)
        && hasApplied(command, catchUpTime)
        && publications.getMembership(source, options.publications(), period) == Membership.ALWAYS;
  }
}

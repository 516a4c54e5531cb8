package walsim.scenario.judge;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import walsim.engine.settings.SynchronousCommitLevel;
import walsim.scenario.Action;
import walsim.scenario.Scenario;

/**
 * Derives where an acknowledged {@link WalEvent} must be visible:
 *
 * <ul>
 *   <li>On its own node, and after a crash too if it was flushed.
 *   <li>On a standby after a catch-up, or after a commit under remote_apply that needed the
 *       standby, until the standby stops.
 *   <li>On a promoted node for good, if it was visible there or its commit needed that standby.
 * </ul>
 */
final class VisibilityGuarantees {
  /** A successful catch-up of {@code standby} with the running {@code primary}. */
  private record CatchUp(String standby, String primary, TimeRange time) {}

  /** An event is visible on {@code node} from the end of {@code since} on. */
  private record Visibility(String node, TimeRange since, boolean survivesCrash) {}

  private final NodeTimeline timeline;
  private final List<Scenario.NodeSpec> requiredStandbys;
  private final List<ObservedStep> promotions;
  private final List<CatchUp> catchUps = new ArrayList<>();
  private final Map<WalEvent, List<Visibility>> visibilities = new HashMap<>();

  VisibilityGuarantees(NodeTimeline timeline, CommitSettings settings, List<ObservedStep> steps) {
    this.timeline = timeline;
    requiredStandbys = timeline.listNodes().stream().filter(settings::isRequiredStandby).toList();
    List<ObservedStep> successes = steps.stream().filter(ObservedStep::hasSucceeded).toList();
    promotions =
        successes.stream().filter(step -> step.isNodeCommand(Action.NodeCommand.PROMOTE)).toList();
    for (ObservedStep step : successes) {
      String node = step.action().subject();
      // A catch-up compares LSNs, which mean nothing across diverged timelines. Converge ends
      // those.
      if (step.isConvergence()) {
        timeline.listNodes().forEach(spec -> addCatchUp(spec.name(), step.getCatchUpTime()));
      } else if (step.isNodeCommand(Action.NodeCommand.CATCH_UP)
          && timeline.hasDeclaredRoles(node, step.time(), TimeRange.START)) {
        addCatchUp(node, step.time());
      }
    }
  }

  private void addCatchUp(String node, TimeRange time) {
    String primary = timeline.findPrimary(node, time);
    if (primary != null && !primary.equals(node) && timeline.isRunning(primary, time)) {
      catchUps.add(new CatchUp(node, primary, time));
    }
  }

  /** Whether {@code event} must be visible on {@code node} from the begin of {@code time} on. */
  boolean isVisible(WalEvent event, String node, TimeRange time) {
    return event.isAcknowledged()
        && event.time().precedes(time)
        && isVisible(visibilities.computeIfAbsent(event, this::listVisibilities), node, time);
  }

  boolean isAnyVisible(List<WalEvent> events, String node, TimeRange time) {
    return events.stream().anyMatch(event -> isVisible(event, node, time));
  }

  private boolean isVisible(List<Visibility> known, String node, TimeRange time) {
    for (Visibility visibility : known) {
      if (visibility.node.equals(node)
          && visibility.since.precedes(time)
          && !mayBeLost(visibility, time)) {
        return true;
      }
    }
    return false;
  }

  private boolean mayBeLost(Visibility visibility, TimeRange time) {
    return visibility.survivesCrash
        ? timeline.mayHaveReplacedData(visibility.node, visibility.since, time)
        : timeline.mayHaveStopped(visibility.node, visibility.since, time);
  }

  private List<Visibility> listVisibilities(WalEvent event) {
    var known = new ArrayList<Visibility>();
    known.add(new Visibility(event.node(), event.time(), event.isFlushed()));
    for (Scenario.NodeSpec standby : requiredStandbys) {
      if (event.level() == SynchronousCommitLevel.REMOTE_APPLY
          && hasConfirmed(standby.name(), event, TimeRange.START)) {
        known.add(new Visibility(standby.name(), event.time(), false));
      }
    }
    addCatchUps(known);
    for (ObservedStep promotion : promotions) {
      String node = promotion.action().subject();
      TimeRange time = promotion.time();
      var received =
          new Visibility(node, event.time(), event.level() != SynchronousCommitLevel.REMOTE_WRITE);
      if (isVisible(known, node, time)
          || (hasConfirmed(node, event, time)
              && timeline.hasDeclaredRoles(node, time, time)
              && !mayBeLost(received, time))) {
        known.add(new Visibility(node, time, true));
        addCatchUps(known);
      }
    }
    return known;
  }

  private void addCatchUps(List<Visibility> known) {
    for (CatchUp catchUp : catchUps) {
      if (isVisible(known, catchUp.primary, catchUp.time)
          && !isVisible(known, catchUp.standby, catchUp.time)) {
        known.add(new Visibility(catchUp.standby, catchUp.time, false));
      }
    }
  }

  /** Whether {@code event} waited for {@code standby}, whose promotion may be concurrent. */
  private boolean hasConfirmed(String standby, WalEvent event, TimeRange promotionTime) {
    return event.level().isRemote()
        && timeline.hasDeclaredRoles(standby, event.time(), promotionTime)
        && requiredStandbys.stream()
            .anyMatch(spec -> spec.name().equals(standby) && event.node().equals(spec.upstream()));
  }
}

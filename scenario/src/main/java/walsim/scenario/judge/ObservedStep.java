package walsim.scenario.judge;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.scenario.Action;
import walsim.scenario.Outcome;
import walsim.scenario.Step;
import walsim.scenario.Transcript;

/**
 * A step that was submitted to the cluster.
 *
 * @param outcome null if the step has not finished
 * @param isDivisible whether every step that overlaps it also contains it, so that its range can be
 *     divided among its statements without implying an order that nobody observed
 */
record ObservedStep(Step step, TimeRange time, @Nullable Outcome outcome, boolean isDivisible) {
  /** The distance of two transcript entries, which exceeds two for each statement of a step. */
  private static final long ENTRY_DISTANCE = 1L << 32;

  /** Returns the steps of {@code transcript} in the order of their starts. */
  static List<ObservedStep> listAll(Transcript transcript) {
    var steps = new ArrayList<ObservedStep>();
    var unfinished = new ArrayList<ObservedStep>();
    long position = 0;
    for (Transcript.Entry entry : transcript.entries()) {
      position += ENTRY_DISTANCE;
      switch (entry) {
        case Transcript.Began(Step step) -> {
          if (isSubmitted(step.action())) {
            unfinished.add(
                new ObservedStep(step, TimeRange.of(position, TimeRange.UNBOUNDED), null, false));
          }
        }
        case Transcript.Blocked blocked -> {
          if (blocked.isSkipped()) {
            removeFirst(unfinished.reversed(), blocked.step());
          }
        }
        case Transcript.Ended(Step step, Outcome outcome) -> {
          ObservedStep begun = removeFirst(unfinished, step);
          if (begun != null) {
            steps.add(begun.finish(position, outcome));
          }
        }
      }
    }
    steps.addAll(unfinished);
    steps.sort(Comparator.comparingLong(step -> step.time.begin()));
    List<ObservedStep> convergences = steps.stream().filter(ObservedStep::isConvergence).toList();
    return steps.stream().map(step -> step.endAtConvergence(convergences)).toList();
  }

  private static boolean isSubmitted(Action action) {
    return !(action instanceof Action.Await
        || action instanceof Action.Race
        || action instanceof Action.Sleep
        || action instanceof Action.ExpectLog);
  }

  @SuppressWarnings("ReferenceEquality") // Two steps of one line can be equal.
  private static @Nullable ObservedStep removeFirst(List<ObservedStep> steps, Step step) {
    for (int index = 0; index < steps.size(); index++) {
      if (steps.get(index).step == step) {
        return steps.remove(index);
      }
    }
    return null;
  }

  private ObservedStep finish(long position, Outcome result) {
    boolean isAdjacent = position == time.begin() + ENTRY_DISTANCE;
    return new ObservedStep(step, TimeRange.of(time.begin(), position), result, isAdjacent);
  }

  /** A {@code converge} waits for the earlier statements, whose ends are recorded after its own. */
  private ObservedStep endAtConvergence(List<ObservedStep> convergences) {
    for (ObservedStep converge : convergences) {
      if (outcome != null
          && converge.hasSucceeded()
          && !isNodeCommand(Action.NodeCommand.CATCH_UP)
          && time.begin() < converge.time.begin()
          && time.end() > converge.time.end()) {
        return new ObservedStep(
            step, TimeRange.of(time.begin(), converge.getRepairTime().end()), outcome, false);
      }
    }
    return this;
  }

  Action action() {
    return step.action();
  }

  boolean hasSucceeded() {
    return outcome != null && outcome.failure() == null;
  }

  boolean isConvergence() {
    return action() instanceof Action.Converge;
  }

  boolean isNodeCommand(Action.NodeCommand command) {
    return action() instanceof Action.Admin admin && admin.command() == command;
  }

  /** The first phase of a {@code converge}, in which it starts nodes and ends transactions. */
  TimeRange getRepairTime() {
    return outcome == null ? time : TimeRange.of(time.begin(), time.end() - 2);
  }

  /** The last phase of a {@code converge}, or all of a {@code catch-up}. */
  TimeRange getCatchUpTime() {
    return isConvergence() ? TimeRange.of(time.end() - 1, time.end()) : time;
  }

  /** Returns the range of the statement at {@code offset}, which is the session's {@code index}. */
  TimeRange getStatementTime(int offset, int index) {
    long begin = isDivisible ? time.begin() + 2L * offset : time.begin();
    return new TimeRange(
        begin, isDivisible ? begin + 1 : time.end(), action().subject(), index, index);
  }

  String describe() {
    return "line " + step.line() + " (" + action() + ")";
  }
}

package walsim.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.scenario.Action;
import walsim.scenario.Expectation;
import walsim.scenario.Outcome;
import walsim.scenario.Scenario;
import walsim.scenario.Step;
import walsim.scenario.Transcript;

/** Rewrites a scenario so that each step expects what real servers did. */
final class PostgresExpectations {
  private static final Expectation WAITS = expect(new Expectation.Waits());

  private final List<Step> steps = new ArrayList<>();
  private final List<Step> blockedSteps = new ArrayList<>();

  private PostgresExpectations() {}

  /** Returns the steps of {@code scenario} that {@code comparison} covers, with expectations. */
  static Scenario applyTo(Scenario scenario, Comparison comparison) {
    var expectations = new PostgresExpectations();
    comparison.agreed().forEach(observation -> expectations.addObservation(observation, null));
    Comparison.Difference difference = comparison.difference();
    if (difference != null) {
      expectations.addObservation(difference.postgres(), difference.walsim().findOutcome());
      for (Step blocked : expectations.blockedSteps) {
        expectations.steps.add(
            new Step(0, new Action.Await(blocked.action().subject()), WAITS, null));
      }
    }
    return scenario.withQuiescentSteps(List.copyOf(expectations.steps));
  }

  /**
   * {@code walsimOutcome} is an outcome of the step that its expectation should reject, or null.
   */
  @SuppressWarnings("ReferenceEquality") // Distinct steps can be equal.
  private void addObservation(StepObservation observation, @Nullable Outcome walsimOutcome) {
    Step step = observation.step();
    Outcome outcome = observation.findOutcome();
    if (step.line() == 0 || isSkipped(step)) {
      return;
    }
    if (step.action().subject().isEmpty()) {
      steps.add(step);
    } else if (outcome != null) {
      steps.add(
          new Step(
              0,
              step.action(),
              createExpectation(step, outcome, walsimOutcome),
              step.savedValueName()));
    } else if (step.savedValueName() != null) {
      // A step that must wait cannot save a value.
      steps.add(step);
    } else {
      steps.add(new Step(0, step.action(), WAITS, null));
      blockedSteps.add(step);
    }
    for (Transcript.Entry event : observation.events()) {
      if (event instanceof Transcript.Ended ended
          && blockedSteps.removeIf(each -> each == ended.step())) {
        steps.add(
            new Step(
                0,
                new Action.Await(ended.step().action().subject()),
                createExpectation(ended.step(), ended.outcome(), null),
                null));
      }
    }
  }

  /** A blocked session skips its steps. */
  private boolean isSkipped(Step step) {
    return step.action() instanceof Action.Query
        && blockedSteps.stream()
            .anyMatch(each -> each.action().subject().equals(step.action().subject()));
  }

  private static Expectation createExpectation(
      Step step, Outcome outcome, @Nullable Outcome walsimOutcome) {
    Outcome.Failure failure = outcome.failure();
    if (failure != null) {
      if (!failure.state().isEmpty()) {
        return expect(new Expectation.Fails(failure.state(), ""));
      }
      // The two sides word a node's failure differently.
      return walsimOutcome == null
          ? step.expectation()
          : expect(
              new Expectation.Fails("", failure.message().replaceFirst("[:\\d].*", "").strip()));
    }
    if (!StepObservation.hasResults(step) || outcome.results().isEmpty()) {
      return Expectation.SUCCESS;
    }
    Outcome.Result last = outcome.results().getLast();
    var tag = new Expectation.HasTag(last.tag());
    var rows = new Expectation.HasRows(last.rows());
    if (step.action() instanceof Action.Changes) {
      return expect(rows);
    }
    // The tag must reject walsim's outcome if the rows do not, and accept it if only the order
    // differs.
    boolean prefersTag =
        walsimOutcome != null
            ? rows.matches(walsimOutcome)
            : last.rows().size() > 1
                && StepObservation.hasUnspecifiedOrder(step, outcome.results().size() - 1);
    return expect(
        last.columns().isEmpty() || StepObservation.hasServerSpecificRows(step, last) || prefersTag
            ? tag
            : rows);
  }

  private static Expectation expect(Expectation.ExpectedOutcome outcome) {
    return new Expectation(List.of(outcome), Map.of());
  }
}

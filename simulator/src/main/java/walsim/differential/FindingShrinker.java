package walsim.differential;

import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import walsim.generate.GeneratedScenario;
import walsim.scenario.Action;
import walsim.scenario.Scenario;

/** Removes steps, statements, nodes and settings from a scenario while its finding remains. */
final class FindingShrinker {
  /** How often a candidate with a race runs before it counts as passing. */
  private static final int RACE_ATTEMPT_COUNT = 3;

  private final ScenarioComparator comparator;
  private final BooleanSupplier isStopRequested;
  private GeneratedScenario generated;
  private Verdict verdict;

  /** Removes the steps after a difference, which needs no further run. */
  FindingShrinker(
      ScenarioComparator comparator,
      GeneratedScenario generated,
      Verdict verdict,
      BooleanSupplier isStopRequested) {
    this.comparator = comparator;
    this.isStopRequested = isStopRequested;
    this.generated = truncate(generated, verdict);
    this.verdict = verdict;
  }

  private static GeneratedScenario truncate(GeneratedScenario generated, Verdict verdict) {
    Comparison.Difference difference = verdict.comparison().difference();
    if (verdict.kind() != Verdict.Kind.DIFFERENCE || difference == null) {
      return generated;
    }
    GeneratedScenario prefix =
        generated.keepFirstSteps(Math.max(1, difference.walsim().step().line()));
    return prefix
            .toScenario()
            .listImplicitStarts()
            .equals(generated.toScenario().listImplicitStarts())
        ? prefix
        : generated;
  }

  Scenario getScenario() {
    return toScenario(generated);
  }

  private Scenario toScenario(GeneratedScenario candidate) {
    return comparator.prepareScenario(candidate.toScenario());
  }

  /** The verdict on {@link #getScenario}, or on a scenario that has further steps at its end. */
  Verdict getVerdict() {
    return verdict;
  }

  /**
   * A real run costs far more than a simulated one. So the first passes use only walsim, if it can
   * predict the finding, and the next try only candidates in which walsim ends as it did before.
   */
  void shrink() {
    shrinkOnWalsim();
    if (verdict.comparison().difference() != null && verdict.kind() == Verdict.Kind.DIFFERENCE) {
      applyReductions(candidate ->
          keepsWalsimObservation(toScenario(candidate)) && acceptIfReproduced(candidate));
    }
    applyReductions(this::acceptIfReproduced);
  }

  /** Keeps its result only if the real servers confirm it. */
  private void shrinkOnWalsim() {
    if (comparator.predictsFinding(getScenario(), verdict)) {
      GeneratedScenario original = generated;
      applyReductions(candidate -> {
        boolean isPredicted = comparator.predictsFinding(toScenario(candidate), verdict);
        generated = isPredicted ? candidate : generated;
        return isPredicted;
      });
      if (!acceptIfReproduced(generated)) {
        generated = original;
      }
    }
  }

  private boolean keepsWalsimObservation(Scenario candidate) {
    Comparison.Difference difference = verdict.comparison().difference();
    StepObservation last = StepObservation.listFrom(comparator.runOnWalsim(candidate)).getLast();
    return difference != null
        && last.step().action().subject().equals(difference.walsim().step().action().subject())
        && last.formatLines().equals(difference.walsim().formatLines());
  }

  /** Offers candidates until none is accepted. {@code acceptor} stores one that it accepts. */
  private void applyReductions(Predicate<GeneratedScenario> acceptor) {
    for (boolean hasChanged = true; hasChanged; ) {
      hasChanged = false;
      List<GeneratedScenario> candidates = generated.generateShrinkCandidates();
      for (int index = 0; index < candidates.size() && !isStopRequested.getAsBoolean(); ) {
        GeneratedScenario candidate = candidates.get(index);
        if (candidate.isValid() && keepsTimers(toScenario(candidate)) && acceptor.test(candidate)) {
          hasChanged = true;
          candidates = generated.generateShrinkCandidates();
        } else {
          index++;
        }
      }
    }
  }

  private boolean acceptIfReproduced(GeneratedScenario candidate) {
    Scenario scenario = toScenario(candidate);
    for (int attempts = scenario.hasAction(Action.Race.class) ? RACE_ATTEMPT_COUNT : 1;
        attempts > 0;
        attempts--) {
      Verdict candidateVerdict = comparator.compare(scenario);
      if (candidateVerdict.hasSameSymptomAs(verdict)) {
        generated = truncate(candidate, candidateVerdict);
        verdict = candidateVerdict;
        return true;
      }
    }
    return false;
  }

  /** The defaults of these timers are too long to expire within a wait for quiescence. */
  private boolean keepsTimers(Scenario candidate) {
    return getScenario().listAllSettings().stream()
        .filter(setting -> setting.matches("(deadlock_timeout|max_standby_\\w+_delay)=.*"))
        .allMatch(candidate.listAllSettings()::contains);
  }
}

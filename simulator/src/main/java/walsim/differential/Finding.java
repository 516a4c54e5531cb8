package walsim.differential;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import walsim.check.Violations.Violation;
import walsim.postgres.VersionBehaviour;
import walsim.scenario.Scenario;
import walsim.scenario.file.ScenarioWriter;

/**
 * A generated scenario that fails the search.
 *
 * @param knownBug the variant with which walsim fails the same check, or null
 * @param source the YAML text of the minimized scenario
 */
public record Finding(
    long seed,
    Cause cause,
    String check,
    String message,
    @Nullable String knownBug,
    String source) {
  /** Where the fault is. */
  public enum Cause {
    /** walsim differs from the real servers, or it alone fails a check. */
    WALSIM,
    /** The real servers fail a check that walsim passes. */
    POSTGRES,
    /** Both sides fail a check. */
    BOTH,
    /** The scenario could not be compared. */
    UNKNOWN;

    @JsonValue
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static Finding of(long seed, Scenario scenario, Verdict verdict, ScenarioComparator comparator) {
    Violation violation = requireNonNull(verdict.violation());
    VersionBehaviour bug = verdict.knownBug();
    boolean isDifference = verdict.kind() == Verdict.Kind.DIFFERENCE;
    return new Finding(
        seed,
        isDifference
            ? Cause.WALSIM
            : comparator.failsOnDefaultWalsim(scenario) ? Cause.BOTH : Cause.POSTGRES,
        violation.check(),
        violation.message(),
        bug == null ? null : bug.label(),
        ScenarioWriter.toYaml(
            isDifference
                ? PostgresExpectations.applyTo(scenario, verdict.comparison())
                : scenario));
  }

  static Finding ofIncompleteComparison(long seed, Scenario scenario, String reason) {
    return new Finding(
        seed, Cause.UNKNOWN, "comparison-completes", reason, null, ScenarioWriter.toYaml(scenario));
  }
}

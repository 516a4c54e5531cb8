package walsim.differential;

import org.jspecify.annotations.Nullable;
import walsim.check.Violations;
import walsim.postgres.VersionBehaviour;
import walsim.scenario.Transcript;
import walsim.scenario.judge.TranscriptCheckResult;

/**
 * The result of running one scenario on both sides.
 *
 * @param checkResult the checks of the real servers' transcript
 * @param violation null if {@code kind} is one of the kinds of agreement
 * @param knownBug the entry of the version table that causes the violation, or null
 */
record Verdict(
    Kind kind,
    Transcript postgres,
    Comparison comparison,
    TranscriptCheckResult checkResult,
    Violations.@Nullable Violation violation,
    @Nullable VersionBehaviour knownBug) {
  /** The check that a difference fails. */
  static final String DIFFERENCE_CHECK = "matches-postgres";

  enum Kind {
    AGREES,
    /** A step released concurrent work, whose outcome depends on the schedule in walsim too. */
    SCHEDULE_DEPENDENT,
    /** A check fails because of a bug that no release has fixed. */
    OPEN_BUG,
    /** The runs differ, or only walsim fails a check. */
    DIFFERENCE,
    POSTGRES_VIOLATION;

    boolean isFinding() {
      return this == DIFFERENCE || this == POSTGRES_VIOLATION;
    }
  }

  /** Whether the two real runs differ from each other at the step where both differ from walsim. */
  boolean showsRaceWith(Verdict other) {
    Comparison.Difference own = comparison.difference();
    Comparison.Difference others = other.comparison.difference();
    return kind == Kind.DIFFERENCE
        && own != null
        && others != null
        && comparison.agreed().size() == other.comparison.agreed().size()
        && !own.postgres().formatLines().equals(others.postgres().formatLines());
  }

  Verdict withComparisonEndedAtRace() {
    return new Verdict(
        Kind.SCHEDULE_DEPENDENT,
        postgres,
        new Comparison(comparison.agreed(), null),
        checkResult,
        null,
        null);
  }

  /** Whether both are the same finding, and any difference also has the same symptom. */
  boolean hasSameSymptomAs(Verdict other) {
    Comparison.Difference own = comparison.difference();
    Comparison.Difference others = other.comparison.difference();
    return isSameFindingAs(other)
        && (kind != Kind.DIFFERENCE
            || (own == null
                ? others == null
                : others != null && own.getSymptom().equals(others.getSymptom())));
  }

  /** Whether both are findings of the same kind and check. */
  boolean isSameFindingAs(Verdict other) {
    return kind == other.kind
        && violation != null
        && other.violation != null
        && violation.check().equals(other.violation.check());
  }
}

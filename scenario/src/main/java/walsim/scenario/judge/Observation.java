package walsim.scenario.judge;

import java.util.List;
import java.util.Map;
import walsim.check.Violations;

/** Something that clients saw, which can be checked once the effects of some writes are known. */
interface Observation {
  /** Adds to the count of each check the number of queries or reads that it has checked here. */
  void countChecks(Map<String, Integer> counts);

  /** Returns the writes whose effects the two other methods need. */
  List<TableWrite> getRelevantWrites();

  /** May add to the {@link WriteHypothesis#seenCommits}. */
  boolean isExplainedBy(WriteHypothesis hypothesis);

  /** {@link #isExplainedBy} must be false for {@code explanation}. */
  Violations.Violation describeViolation(WriteHypothesis hypothesis);
}

package walsim.scenario.judge;

import java.util.List;
import java.util.Map;
import walsim.check.Violations;

/**
 * The result of the checks of one transcript.
 *
 * @param judgedCounts by check name, the number of observations that the check verified
 * @param unjudgedCounts by check name, the number of observations that it could not verify
 */
public record TranscriptCheckResult(
    List<Violations.Violation> violations,
    Map<String, Integer> judgedCounts,
    Map<String, Integer> unjudgedCounts) {}

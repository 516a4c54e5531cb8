package walsim.scenario;

import java.util.List;
import walsim.check.CheckedResult;
import walsim.check.Violations.Violation;

/**
 * The result of running several scenarios once each.
 *
 * @param violations the violations of all {@code scenarios}
 */
public record SuiteResult(boolean ok, List<Violation> violations, List<TranscriptResult> scenarios)
    implements CheckedResult {
  public static SuiteResult of(List<TranscriptResult> scenarios) {
    return new SuiteResult(
        scenarios.stream().allMatch(TranscriptResult::ok),
        scenarios.stream().flatMap(scenario -> scenario.violations().stream()).toList(),
        List.copyOf(scenarios));
  }
}

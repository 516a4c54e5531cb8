package walsim.differential;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.check.CheckedResult;
import walsim.check.Violations;

/**
 * The result of {@code walsim explore --postgres}.
 *
 * @param seed the first seed
 * @param worlds the number of generated scenarios
 * @param variants the variants with which walsim ran
 */
public record DifferentialResult(
    boolean ok,
    double seconds,
    long seed,
    long worlds,
    String postgresVersion,
    List<String> variants,
    @JsonUnwrapped Totals totals,
    List<SavedFinding> findings)
    implements CheckedResult {
  /**
   * What the search compared and checked.
   *
   * @param races the number of races that ran on real servers
   * @param scheduleDependentSeeds the scenarios that agree only with another schedule of walsim, or
   *     only up to a step whose outcome depends on the schedule
   * @param repeatedSeeds the scenarios whose first real run differed, and a later one agreed
   * @param openBugs by variant, the scenarios in which a bug that has no fix failed a check
   * @param judged by check, the observations of real servers that it verified
   * @param unjudged by check, those that it could not verify
   */
  public record Totals(
      ComparedCounts compared,
      long races,
      List<Long> scheduleDependentSeeds,
      List<Long> repeatedSeeds,
      Map<String, List<Long>> openBugs,
      Map<String, Long> judged,
      Map<String, Long> unjudged) {}

  /** The finished steps on which both sides agree, their rows and errors, and the waits. */
  public record ComparedCounts(long steps, long rows, long errors, long waits) {}

  /**
   * A finding and its file.
   *
   * @param scenario the file's path; null, as is {@code command}, if it could not be written
   * @param command the shell command that fails on that file
   */
  public record SavedFinding(
      @JsonUnwrapped Finding finding, @Nullable String scenario, @Nullable String command) {}

  @Override
  @JsonProperty
  public List<Violations.Violation> violations() {
    return findings.stream()
        .map(saved -> new Violations.Violation(saved.finding.check(), saved.finding.message()))
        .toList();
  }
}

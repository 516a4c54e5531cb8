package walsim.explore;

import java.util.List;
import walsim.check.Violations;
import walsim.scenario.Scenario;

/** A violation, the schedule that causes it, and the formatted trace of that schedule. */
public record Counterexample(
    Scenario scenario,
    Violations.Violation violation,
    Schedule schedule,
    List<String> traceLines) {}

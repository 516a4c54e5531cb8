package walsim.scenario;

import org.jspecify.annotations.Nullable;

/**
 * One step of a scenario.
 *
 * @param line the step's first line in the file; 0 for the implicit start of a node
 * @param savedValueName the name under which the first value of the last row set is saved, or null
 */
public record Step(
    int line, Action action, Expectation expectation, @Nullable String savedValueName) {}

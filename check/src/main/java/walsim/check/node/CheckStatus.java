package walsim.check.node;

import java.util.List;
import java.util.Map;
import walsim.check.Violations.Violation;

/**
 * The results of a live node's checks.
 *
 * @param conflicts the number of cancelled scans for each kind of recovery conflict
 */
public record CheckStatus(
    long backwardScans,
    long forwardScans,
    Map<String, Long> conflicts,
    List<Violation> violations) {}

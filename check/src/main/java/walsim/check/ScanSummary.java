package walsim.check;

import java.util.Map;

/**
 * The scans that the readers completed, and those that recovery cancelled.
 *
 * @param conflicts the number of cancelled scans for each kind of recovery conflict
 */
public record ScanSummary(long backwardScans, long forwardScans, Map<String, Long> conflicts) {
  public static ScanSummary of(ScanCounts counts) {
    return new ScanSummary(
        counts.getBackwardCount(), counts.getForwardCount(), counts.getConflictCounts());
  }
}

package walsim.sim;

import java.util.HashMap;
import java.util.Map;
import walsim.check.Violations;
import walsim.engine.settings.Settings;
import walsim.logical.publish.SynchronizedStandbys;
import walsim.wal.Lsn;

/**
 * Checks that a primary streams a transaction from a failover slot only after each standby of
 * synchronized_standby_slots has reported its flush. It observes the standbys' replies, and not the
 * physical slots. No method is a scheduling point.
 */
final class FailoverSlotCheck {
  static final String NAME = "failover-slot-follows-standbys";

  private final Map<String, Long> highestLsnsBySlot = new HashMap<>();

  /** Records a flush LSN of the slot's standby, or an LSN to which a client moves the slot. */
  void recordPosition(String physicalSlot, long lsn) {
    highestLsnsBySlot.merge(physicalSlot, lsn, Math::max);
  }

  /** Checks the transaction that ends at {@code endLsn}, which {@code failoverSlot} streams. */
  void checkTransaction(
      String failoverSlot, long endLsn, Settings settings, Violations violations) {
    for (String physicalSlot : SynchronizedStandbys.listSlotNames(settings)) {
      long flushedLsn = highestLsnsBySlot.getOrDefault(physicalSlot, Lsn.NONE);
      if (flushedLsn < endLsn) {
        violations.add(
            NAME,
            "slot \"%s\" streams a transaction that ends at %s, but the standby of slot \"%s\" has flushed only %s"
                .formatted(failoverSlot, Lsn.format(endLsn), physicalSlot, Lsn.format(flushedLsn)));
      }
    }
  }
}

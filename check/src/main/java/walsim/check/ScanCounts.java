package walsim.check;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import walsim.engine.RecoveryConflict;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.SharedLong;
import walsim.engine.scan.Direction;

/** Counts the readers' completed and cancelled scans. Thread-safe. */
public final class ScanCounts {
  private final SharedLong forwardCount;
  private final SharedLong backwardCount;
  private final Map<RecoveryConflict, SharedLong> conflictCounts =
      new EnumMap<>(RecoveryConflict.class);

  public ScanCounts(NodeRuntime runtime) {
    this.forwardCount = runtime.createSharedLong(0);
    this.backwardCount = runtime.createSharedLong(0);
    for (RecoveryConflict conflict : RecoveryConflict.values()) {
      conflictCounts.put(conflict, runtime.createSharedLong(0));
    }
  }

  public void recordCompletion(Direction direction) {
    (direction == Direction.FORWARD ? forwardCount : backwardCount).add(1);
  }

  void recordCancellation(RecoveryConflict conflict) {
    requireNonNull(conflictCounts.get(conflict)).add(1);
  }

  public long getForwardCount() {
    return forwardCount.get();
  }

  public long getBackwardCount() {
    return backwardCount.get();
  }

  /** Returns the number of cancelled scans for each kind of conflict, by JSON key. */
  public Map<String, Long> getConflictCounts() {
    var named = new LinkedHashMap<String, Long>();
    for (Map.Entry<RecoveryConflict, SharedLong> entry : conflictCounts.entrySet()) {
      named.put(getJsonKey(entry.getKey()), entry.getValue().get());
    }
    return named;
  }

  private static String getJsonKey(RecoveryConflict conflict) {
    return switch (conflict) {
      case SNAPSHOT -> "snapshot";
      case LOCK -> "lock";
      case BUFFER_PIN -> "buffer_pin";
      case BUFFER_DEADLOCK -> "buffer_deadlock";
      case DATABASE -> "database";
    };
  }
}

package walsim.engine.buffer;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/**
 * The buffers of a pool, and the choice of the next one to reuse (StrategyGetBuffer). Guarded by
 * the pool's buffer-mapping LWLock.
 */
final class ClockSweep {
  /** Every buffer, in the order of creation. */
  final List<Buffer> buffers = new ArrayList<>();

  /** Buffers that a drop or truncation freed. They are reused first. */
  final Deque<Buffer> freeBuffers = new ArrayDeque<>();

  private int clockHand;

  /** Returns the next free buffer, or null if there is none or it is in use again. */
  @Nullable Buffer pollFreeBuffer() {
    Buffer buffer = freeBuffers.poll();
    return buffer == null || buffer.fork != null || buffer.pinCount.get() > 0 ? null : buffer;
  }

  /** Returns an unpinned buffer that was not used since the clock hand last passed it. */
  Buffer selectVictim() {
    for (int remainingAttempts = 2 * buffers.size(); remainingAttempts > 0; remainingAttempts--) {
      clockHand = (clockHand + 1) % buffers.size();
      Buffer buffer = buffers.get(clockHand);
      if (buffer.recentlyUsed) {
        buffer.recentlyUsed = false;
      } else if (buffer.pinCount.get() == 0) {
        return buffer;
      }
    }
    throw new SqlException(SqlState.INTERNAL_ERROR, "no unpinned buffers available");
  }
}

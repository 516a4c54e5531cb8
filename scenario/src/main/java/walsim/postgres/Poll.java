package walsim.postgres;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Polls a server's state with exponential backoff. Has no timeout: the runner detects stalls. */
public final class Poll {
  private static final long MAX_INTERVAL_MILLIS = 32;

  private Poll() {}

  public static void waitUntil(BooleanSupplier condition) {
    for (long intervalMillis = 1;
        !condition.getAsBoolean();
        intervalMillis = Math.min(MAX_INTERVAL_MILLIS, intervalMillis * 2)) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(intervalMillis));
    }
  }
}

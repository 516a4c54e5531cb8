package walsim.wal;

import org.jspecify.annotations.Nullable;

/**
 * After one write to a log fails, fails every later write with the same exception. A later write
 * could otherwise succeed and hide the gap. Not thread-safe.
 */
public final class WriteFailureGuard {
  private @Nullable RuntimeException failure;

  public void runWrite(Runnable write) {
    if (failure != null) {
      throw failure;
    }
    try {
      write.run();
    } catch (RuntimeException e) {
      failure = e;
      throw e;
    }
  }
}

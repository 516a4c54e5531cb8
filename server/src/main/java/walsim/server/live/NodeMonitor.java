package walsim.server.live;

import java.util.function.Supplier;

/**
 * The user's side of a running node: a log, a progress display and the shutdown request.
 *
 * @param <S> the record that the node reports as its status
 */
public interface NodeMonitor<S> {
  boolean isStopRequested();

  void logMessage(String message);

  /** Called about every 10 ms. {@code status} is expensive, so call it only to display it. */
  void reportProgress(Supplier<S> status);
}

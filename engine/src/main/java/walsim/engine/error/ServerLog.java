package walsim.engine.error;

import java.time.Duration;
import java.util.Locale;
import java.util.function.Consumer;

/**
 * A node's log, whose messages have PostgreSQL's texts. Any thread may write to it, even while it
 * holds an LWLock. Messages are discarded until a sink is set.
 */
public final class ServerLog {
  private volatile Consumer<ServerMessage> sink = _ -> {};

  /** {@code sink} runs on the writing thread. It must be thread-safe, and acquire no LWLock. */
  public void setSink(Consumer<ServerMessage> sink) {
    this.sink = sink;
  }

  /** Formats a duration for a message, such as {@code 1000.125 ms}. */
  public static String formatMillis(Duration duration) {
    return String.format(Locale.ROOT, "%.3f ms", duration.toNanos() / 1e6);
  }

  /** Writes a message of severity LOG. */
  public void write(String message) {
    write(ServerMessage.ofLog(message, ""));
  }

  public void write(ServerMessage message) {
    sink.accept(message);
  }
}

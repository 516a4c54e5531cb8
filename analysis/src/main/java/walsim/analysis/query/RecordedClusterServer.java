package walsim.analysis.query;

import static java.util.Objects.requireNonNull;

import java.time.ZoneId;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import walsim.analysis.replay.RecordedCluster;
import walsim.analysis.replay.ReplayServer;
import walsim.engine.Engine;
import walsim.engine.error.ServerMessage;
import walsim.engine.runtime.ThreadHandle;
import walsim.server.wire.ListenOptions;
import walsim.server.wire.WireServer;
import walsim.wal.InputException;
import walsim.wal.Lsn;

/** Serves PostgreSQL's clients from a replayed cluster: {@code replay --listen}. */
public final class RecordedClusterServer implements ReplayServer {
  private static final long POLL_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  /** The user's side of the server. Any thread may call it. */
  public interface Monitor {
    boolean isStopRequested();

    void logMessage(ServerMessage message);

    /** Replay has ended. From now on, only {@link #isStopRequested} should end the process. */
    void onReplayEnded();
  }

  private final ListenOptions options;
  private final boolean isConcurrent;
  private final ZoneId timeZone;
  private final Monitor monitor;
  private @Nullable Running running;
  private volatile boolean isStopped;

  private record Running(
      RecordedCluster cluster, RecordedWireHost host, ThreadHandle stopWatcher) {}

  /**
   * Creates a server that does not listen yet.
   *
   * @param isConcurrent whether sessions open as on a hot standby, and not only at the target
   * @param timeZone the initial TimeZone of each session
   */
  public RecordedClusterServer(
      ListenOptions options, boolean isConcurrent, ZoneId timeZone, Monitor monitor) {
    this.options = options;
    this.isConcurrent = isConcurrent;
    this.timeZone = timeZone;
    this.monitor = monitor;
  }

  @Override
  public boolean isConcurrent() {
    return isConcurrent;
  }

  @Override
  public void start(RecordedCluster cluster) {
    if (!cluster.hasCatalog()) {
      throw new InputException(
          "replay serves clients only from a base of PostgreSQL, given with --base DIR;"
              + " for a walsim node, use standby --listen");
    }
    Engine engine = cluster.engine();
    engine.catalog().markExternal();
    engine.log().setSink(monitor::logMessage);
    var host = new RecordedWireHost(cluster, isConcurrent, timeZone);
    WireServer wire = WireServer.start(options, host);
    ThreadHandle stopWatcher =
        engine
            .runtime()
            .spawn(
                "stop-watcher",
                () -> {
                  while (!isStopped && !monitor.isStopRequested()) {
                    engine.runtime().sleep(POLL_INTERVAL_NANOS);
                  }
                  // Replay may be waiting for a session's lock or snapshot.
                  wire.close();
                });
    running = new Running(cluster, host, stopWatcher);
  }

  @Override
  public void serveFinalState() {
    Running current = requireNonNull(running);
    monitor.onReplayEnded();
    if (!monitor.isStopRequested()) {
      current.host.openFinalState();
      current
          .host
          .getLog()
          .write(
              "serving the cluster as of "
                  + Lsn.format(current.cluster.recovery().replayedLsn())
                  + " until Ctrl-C or SIGTERM");
    }
    current.stopWatcher.join();
  }

  @Override
  public void stop() {
    isStopped = true;
    if (running != null) {
      running.stopWatcher.join();
    }
  }
}

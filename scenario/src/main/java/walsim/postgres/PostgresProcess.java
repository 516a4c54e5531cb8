package walsim.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import walsim.wal.FileIo;
import walsim.wal.InputException;

/** A real PostgreSQL server in a {@link Sandbox}, running or not. */
public final class PostgresProcess {
  private static final int POLL_MILLIS = 5;
  static final String AUTO_CONF_FILE = "postgresql.auto.conf";

  /** The zero-based line of postmaster.pid that contains the postmaster's status. */
  private static final int STATUS_LINE = 7;

  private final Sandbox sandbox;
  private final Path dataDirectory;
  private final Path logFile;
  private final int port;
  private final Object filesLock = new Object();
  private volatile @Nullable Process postmaster;

  /** The log when it had {@link #logSize} bytes. Both are guarded by {@code this}. */
  private String logText = "";

  private long logSize;

  PostgresProcess(Sandbox sandbox, Path data, int port) {
    this.sandbox = sandbox;
    this.dataDirectory = data;
    this.logFile = data.resolveSibling(data.getFileName() + ".log");
    this.port = port;
  }

  public Path dataDirectory() {
    return dataDirectory;
  }

  /** The port number in the name of the socket, {@code .s.PGSQL.<port>} in the sandbox. */
  public int port() {
    return port;
  }

  Path getSocketPath() {
    return dataDirectory.resolveSibling(".s.PGSQL." + port);
  }

  /** Returns the server log since the last start. */
  public synchronized String readLog() {
    if (postmaster != null && logFile.toFile().length() != logSize) {
      byte[] bytes = FileIo.call(() -> Files.readAllBytes(logFile));
      logSize = bytes.length;
      logText = new String(bytes, UTF_8).stripTrailing();
    }
    return logText;
  }

  /** Appends a setting to postgresql.auto.conf. It takes effect at the next start. */
  public PostgresProcess setParameter(String name, Object value) {
    sandbox.writeFile(dataDirectory.resolve(AUTO_CONF_FILE), formatSetting(name, value), APPEND);
    return this;
  }

  /** Replaces postgresql.conf. The settings of ALTER SYSTEM remain, and take precedence. */
  void writeConfiguration(Map<String, String> settings) {
    var text = new StringBuilder();
    settings.forEach((name, value) -> text.append(formatSetting(name, value)));
    sandbox.writeFile(dataDirectory.resolve("postgresql.conf"), text.toString());
  }

  /** Runs {@code task} while postgresql.conf ends with the given setting. */
  void runWithSetting(String name, String value, Runnable task) {
    Path file = dataDirectory.resolve("postgresql.conf");
    long size = FileIo.call(() -> Files.size(file));
    sandbox.writeFile(file, formatSetting(name, value), APPEND);
    task.run();
    FileIo.run(() -> {
      try (var channel = FileChannel.open(file, WRITE)) {
        channel.truncate(size);
      }
    });
  }

  private static String formatSetting(String name, Object value) {
    String escaped = value.toString().replace("\\", "\\\\").replace("'", "''").replace("\n", "\\n");
    return name + " = '" + escaped + "'\n";
  }

  /** Returns the postmaster process, or empty if it is not running. */
  Optional<Process> findPostmaster() {
    return Optional.ofNullable(postmaster).filter(Process::isAlive);
  }

  /**
   * Runs {@code task}, which replaces the server's files or launches it, unless a concurrent step
   * has started the server. Returns false in that case. No two such tasks overlap.
   */
  boolean runIfDown(Runnable task) {
    synchronized (filesLock) {
      boolean isDown = findPostmaster().isEmpty();
      if (isDown) {
        task.run();
      }
      return isDown;
    }
  }

  /** Creates standby.signal, so that the server starts in standby mode. */
  public PostgresProcess enableStandbyMode() {
    sandbox.writeFile(dataDirectory.resolve("standby.signal"), "");
    return this;
  }

  /** Copies this server, which must be stopped, to the data directory {@code name}. */
  public PostgresProcess copy(String name) {
    sandbox.copy(dataDirectory, dataDirectory.resolveSibling(name));
    return sandbox.createServer(name);
  }

  /** Starts the server, and returns when it accepts connections. */
  public PostgresProcess start() {
    Process process = launch();
    try {
      while (!isReady(process)) {
        if (process.waitFor(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
          throw new InputException(
              "PostgreSQL did not start: " + Sandbox.collapseWhitespace(readLog()));
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted while PostgreSQL was starting", e);
    }
    return this;
  }

  /**
   * Starts the server without waiting. The command line overrides any configured listen address.
   */
  public Process launch() {
    Process process =
        sandbox.start(
            sandbox
                .buildCommand(
                    "postgres",
                    "-D",
                    dataDirectory,
                    "-h",
                    "",
                    "-k",
                    sandbox.directory(),
                    "-p",
                    port)
                .redirectErrorStream(true)
                .redirectOutput(logFile.toFile()));
    synchronized (this) {
      logText = "";
      logSize = 0;
      postmaster = process;
    }
    return process;
  }

  private boolean isReady(Process process) {
    try {
      List<String> lines = Files.readAllLines(dataDirectory.resolve("postmaster.pid"));
      return lines.size() > STATUS_LINE
          && lines.get(0).equals(Long.toString(process.pid()))
          && lines.get(STATUS_LINE).startsWith("ready");
    } catch (IOException _) {
      return false;
    }
  }

  /** Performs a fast shutdown, which writes all dirty pages. */
  public void stop() {
    sendSignalAndWait(ProcessSignal.SIGINT);
  }

  /** Performs an immediate shutdown, which writes no pages. */
  public void crash() {
    sendSignalAndWait(ProcessSignal.SIGQUIT);
  }

  private void sendSignalAndWait(ProcessSignal signal) {
    Process process = postmaster;
    if (process != null && process.isAlive()) {
      signal.sendTo(process.pid());
      process.onExit().join();
    }
  }
}

package walsim.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import walsim.engine.runtime.live.Processes;
import walsim.wal.FileIo;

/** A process that a test started. Closing it kills it. */
public final class ChildProcess implements AutoCloseable {
  private static final int TIMEOUT_SECONDS = 600;
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private final Path out = FileIo.call(() -> Files.createTempFile("walsim-test", ".out"));
  private final Path err = FileIo.call(() -> Files.createTempFile("walsim-test", ".err"));
  private final Process process;

  public ChildProcess(ProcessBuilder builder) {
    process = FileIo.call(builder.redirectOutput(out.toFile()).redirectError(err.toFile())::start);
  }

  public static CommandResult run(ProcessBuilder builder) {
    try (var running = new ChildProcess(builder)) {
      return running.waitForExit();
    }
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public long pid() {
    return process.pid();
  }

  /** Returns the standard output of the process so far. */
  public String readStdout() {
    return readFile(out);
  }

  /** Returns the standard error of the process so far. */
  public String readStderr() {
    return readFile(err);
  }

  /** Polls until the condition holds, and fails the test if the process ends first. */
  public void waitUntil(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      if (!isAlive() || Thread.currentThread().isInterrupted()) {
        throw new AssertionError("waited in vain: " + waitForExit());
      }
      LockSupport.parkNanos(POLL_NANOS);
    }
  }

  public CommandResult waitForExit() {
    try {
      if (!process.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
        throw new AssertionError("still running: " + process.info());
      }
    } catch (InterruptedException e) {
      throw new AssertionError("interrupted; its errors so far:\n" + readFile(err), e);
    }
    return new CommandResult(process.exitValue(), readFile(out), readFile(err));
  }

  /** Sends SIGTERM, and waits for the process to exit. */
  public CommandResult stop() {
    process.destroy();
    return waitForExit();
  }

  /** Sends SIGKILL. */
  public void kill() {
    Processes.awaitExit(process.destroyForcibly());
  }

  private static String readFile(Path file) {
    return new String(FileIo.call(() -> Files.readAllBytes(file)), UTF_8);
  }

  @Override
  public void close() {
    kill();
    FileIo.deleteTree(out);
    FileIo.deleteTree(err);
  }
}

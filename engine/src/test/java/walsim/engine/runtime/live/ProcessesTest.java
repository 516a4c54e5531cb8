package walsim.engine.runtime.live;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ProcessesTest {
  private static final int EXIT_CODE = 7;

  /** A process that runs until its first {@link #onExit}, unless it has exited before. */
  private static final class FakeProcess extends Process {
    private boolean isAlive;

    FakeProcess(boolean isAlive) {
      this.isAlive = isAlive;
    }

    @Override
    public CompletableFuture<Process> onExit() {
      assertThat(isAlive).as("the pid still belongs to this process").isTrue();
      isAlive = false;
      return CompletableFuture.completedFuture(this);
    }

    @Override
    public int exitValue() {
      if (isAlive) {
        throw new IllegalThreadStateException("the process has not exited");
      }
      return EXIT_CODE;
    }

    @Override
    public int waitFor() {
      throw new AssertionError("an interrupt would end this wait");
    }

    @Override
    public void destroy() {}

    @Override
    public OutputStream getOutputStream() {
      return OutputStream.nullOutputStream();
    }

    @Override
    public InputStream getInputStream() {
      return InputStream.nullInputStream();
    }

    @Override
    public InputStream getErrorStream() {
      return InputStream.nullInputStream();
    }
  }

  @Test
  void runningProcessIsAwaited() {
    assertThat(Processes.awaitExit(new FakeProcess(true))).isEqualTo(EXIT_CODE);
  }

  @Test
  void exitedProcessIsNotAwaitedByItsReusablePid() {
    assertThat(Processes.awaitExit(new FakeProcess(false))).isEqualTo(EXIT_CODE);
  }

  @Test
  void interruptedThreadGetsTheExitCodeAndKeepsItsInterrupt() throws IOException {
    Process process = new ProcessBuilder("sh", "-c", "exit " + EXIT_CODE).start();
    Thread.currentThread().interrupt();

    int exitCode = Processes.awaitExit(process);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(exitCode).isEqualTo(EXIT_CODE);
  }
}

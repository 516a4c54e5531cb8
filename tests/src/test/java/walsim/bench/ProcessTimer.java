package walsim.bench;

import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;
import walsim.engine.runtime.live.SingleThreadedRuntime;
import walsim.postgres.PostgresClient;
import walsim.support.ChildProcess;
import walsim.wal.FileIo;

/** Times jobs by the wall clock. */
final class ProcessTimer {
  private ProcessTimer() {}

  /** Each call runs the command, discards its output, and fails unless it succeeds. */
  static DoubleSupplier of(ProcessBuilder command) {
    return of(command, 0);
  }

  static DoubleSupplier of(ProcessBuilder command, int expectedExitCode) {
    command.redirectOutput(Redirect.DISCARD).redirectError(Redirect.INHERIT);
    return () -> {
      long start = System.nanoTime();
      int exitCode = FileIo.call(command::start).onExit().join().exitValue();
      if (exitCode != expectedExitCode) {
        throw new IllegalStateException(command.command() + " ended with exit code " + exitCode);
      }
      return getSecondsSince(start);
    };
  }

  static double getSecondsSince(long startNanos) {
    return (System.nanoTime() - startNanos) / 1e9;
  }

  static void sleepSeconds(int seconds) {
    new SingleThreadedRuntime().sleep(TimeUnit.SECONDS.toNanos(seconds));
  }

  /** Times a script by the server's clock, after another in the same session. */
  static double timeScript(PostgresClient client, String warmUp, String script) {
    return Double.parseDouble(
        client
            .runSql(
                warmUp
                    + "select clock_timestamp() as start \\gset\n"
                    + script
                    + "select extract(epoch from clock_timestamp() - :'start');")
            .strip());
  }

  /**
   * Runs a main class that times itself, in a JVM like a live node's, and returns what it prints.
   */
  static String runInNewJvm(Class<?> main, Object... arguments) {
    Stream<Object> java =
        Stream.of(
            Path.of(System.getProperty("java.home"), "bin", "java"),
            "-XX:+UseSerialGC",
            "@"
                + Path.of(System.getProperty("walsim.launcher"))
                    .resolveSibling("replay/src/dist/lib/node.options"),
            "--add-opens=java.base/java.lang.reflect=ALL-UNNAMED",
            "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED",
            "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED",
            "-cp",
            System.getProperty("java.class.path"),
            main.getName());
    return ChildProcess.run(
            new ProcessBuilder(
                Stream.concat(java, Stream.of(arguments)).map(Object::toString).toList()))
        .assertSuccess()
        .out()
        .strip();
  }
}

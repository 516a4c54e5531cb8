package walsim.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.stream.Stream;
import walsim.cli.Main;

/**
 * Like {@link WalsimLauncher}, but in the test's own JVM, which saves a second for each command.
 */
public final class InProcessWalsim {
  private InProcessWalsim() {}

  public static CommandResult run(Object... arguments) {
    var out = new ByteArrayOutputStream();
    var err = new ByteArrayOutputStream();
    int exitCode =
        Main.execute(Stream.of(arguments).map(Object::toString).toArray(String[]::new), out, err);
    return new CommandResult(exitCode, out.toString(UTF_8), err.toString(UTF_8));
  }

  /** Runs a command with {@code --json}, and fails the test unless it succeeds. */
  public static JsonDocument runForJson(Object... arguments) {
    return WalsimLauncher.parse(
        run(Stream.concat(Stream.of(arguments), Stream.of("--json")).toArray())
            .assertSuccess()
            .out());
  }
}

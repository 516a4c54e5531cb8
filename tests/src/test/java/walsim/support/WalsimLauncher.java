package walsim.support;

import java.nio.file.Path;
import java.util.stream.Stream;
import tools.jackson.jr.ob.JSON;

/** Runs the launcher as a user does. Arguments are turned into text with {@code toString}. */
public final class WalsimLauncher {
  /** Maven runs a module's tests in that module's directory. */
  private static final Path LAUNCHER =
      Path.of(System.getProperty("walsim.launcher", "../walsim")).toAbsolutePath().normalize();

  static {
    // The first command of each group builds an AOT cache, and logs that on standard error. These
    // commands only fail on their option, and run here so that no test sees those lines.
    for (String command : new String[] {"status", "dump", "scenario"}) {
      ChildProcess.run(buildCommand(command, "--no-such-option"));
    }
    ChildProcess.run(buildCommand("primary", "--listen"));
  }

  private WalsimLauncher() {}

  public static ProcessBuilder buildCommand(Object... arguments) {
    var builder =
        new ProcessBuilder(
            Stream.concat(Stream.of(LAUNCHER), Stream.of(arguments))
                .map(Object::toString)
                .toList());
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    return builder;
  }

  /** Appends {@code option} to the JAVA_OPTS of {@code command}, which limit the JIT compiler. */
  public static void addJavaOption(ProcessBuilder command, String option) {
    command.environment().merge("JAVA_OPTS", option, (current, added) -> current + " " + added);
  }

  public static ChildProcess start(Object... arguments) {
    return new ChildProcess(buildCommand(arguments));
  }

  public static CommandResult run(Object... arguments) {
    return ChildProcess.run(buildCommand(arguments));
  }

  /** Runs a command with {@code --json}, and fails the test unless it succeeds. */
  public static JsonDocument runForJson(Object... arguments) {
    return parse(
        run(Stream.concat(Stream.of(arguments), Stream.of("--json")).toArray())
            .assertSuccess()
            .out());
  }

  public static JsonDocument parse(String json) {
    return new JsonDocument(JSON.std.mapFrom(json));
  }
}

package walsim.fuzz;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** The Jazzer entry points, which {@code tests/fuzz} runs. */
public final class Fuzz {
  private static Parser.Target target;

  private Fuzz() {}

  /**
   * The arguments are a parser name and a directory. Writes the seeds to the directory's {@code
   * corpus}, and runs each once. Jazzer instruments a class when it is loaded, which takes tens of
   * seconds for a whole node, and would otherwise count against the run's time and an input's
   * timeout.
   */
  public static void fuzzerInitialize(String[] arguments) throws IOException {
    Path directory = Path.of(arguments[1]);
    target =
        Parser.valueOf(arguments[0].toUpperCase(Locale.ROOT))
            .createTarget(Files.createTempDirectory(directory, "scratch"));
    for (int i = 0; i < target.seeds().size(); i++) {
      Files.write(directory.resolve("corpus/seed-" + i), target.seeds().get(i));
      target.rejectsInput(target.seeds().get(i));
    }
  }

  public static void fuzzerTestOneInput(byte[] input) {
    target.rejectsInput(input);
  }
}

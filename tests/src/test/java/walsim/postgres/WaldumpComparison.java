package walsim.postgres;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import walsim.support.WalsimLauncher;

/** Compares {@code walsim dump} with pg_waldump. */
final class WaldumpComparison {
  private WaldumpComparison() {}

  /** The pairs of lines that differ, pg_waldump's first. */
  static List<String> listDifferences(SegmentDirectory forPostgres, Path forWalsim) {
    List<String> recording = forPostgres.readWaldumpLines();
    List<String> actual =
        WalsimLauncher.run("dump", forWalsim).assertSuccess().out().lines().toList();
    return IntStream.range(0, Math.max(recording.size(), actual.size()))
        .filter(i -> !getLine(recording, i).equals(getLine(actual, i)))
        .mapToObj(i -> "\n" + getLine(recording, i) + "\n" + getLine(actual, i))
        .limit(100)
        .toList();
  }

  private static String getLine(List<String> lines, int index) {
    return index < lines.size() ? lines.get(index) : "(nothing)";
  }
}

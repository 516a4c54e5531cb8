package walsim.differential;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.scenario.Transcript;

/**
 * The step-by-step comparison of two runs of one scenario. It ends at the first difference, at the
 * first race, or where a run stopped.
 *
 * @param agreed the observations of the steps on which both runs agree
 */
public record Comparison(List<StepObservation> agreed, @Nullable Difference difference) {
  /** The first step whose observations differ. */
  public record Difference(StepObservation walsim, StepObservation postgres) {
    @Override
    public String toString() {
      return "(%s) walsim: %s; PostgreSQL: %s"
          .formatted(walsim.step().action(), formatLines(walsim), formatLines(postgres));
    }

    /**
     * Whether a blocked query lost its connection in walsim, but finished on real servers. They
     * signal their sessions one by one and their WAL senders last, so a shutdown starts a race.
     */
    boolean hasQueryFinishedBeforeShutdown() {
      return !Collections.disjoint(walsim.listEndedQueries(true), postgres.listEndedQueries(false));
    }

    /**
     * Returns the step's subject and the first result in which the sides differ, without rows and
     * row counts. Removing unrelated steps leaves it unchanged.
     */
    List<String> getSymptom() {
      List<String> simulated = walsim.formatLines();
      List<String> real = postgres.formatLines();
      int index = Arrays.mismatch(simulated.toArray(), real.toArray());
      return List.of(
          walsim.step().action().subject(),
          getResultKind(simulated, index),
          getResultKind(real, index));
    }

    private static String getResultKind(List<String> lines, int index) {
      return index < lines.size()
          ? lines.get(index).replaceFirst("(?s)(?<!ERROR|FATAL) \\d.*|\\[.*", "")
          : "";
    }

    private static String formatLines(StepObservation observation) {
      return String.join(", ", observation.formatLines());
    }
  }

  public static Comparison of(Transcript walsim, Transcript postgres) {
    List<StepObservation> simulated = StepObservation.listFrom(walsim);
    List<StepObservation> real = StepObservation.listFrom(postgres);
    int count = Math.min(simulated.size(), real.size());
    for (int index = 0; index < count; index++) {
      List<String> simulatedLines = simulated.get(index).formatLines();
      List<String> realLines = real.get(index).formatLines();
      // A run that a check stopped has not recorded all that its last step caused.
      boolean isTruncated =
          (!walsim.ok() && index == simulated.size() - 1 && startsWith(realLines, simulatedLines))
              || (!postgres.ok()
                  && index == real.size() - 1
                  && startsWith(simulatedLines, realLines));
      if (!isTruncated && !simulatedLines.equals(realLines)) {
        return new Comparison(
            real.subList(0, index), new Difference(simulated.get(index), real.get(index)));
      }
    }
    return new Comparison(real.subList(0, count), null);
  }

  private static boolean startsWith(List<String> lines, List<String> prefix) {
    return lines.size() >= prefix.size() && lines.subList(0, prefix.size()).equals(prefix);
  }
}

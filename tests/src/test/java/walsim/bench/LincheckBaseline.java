package walsim.bench;

import java.util.List;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.lincheck.LincheckAssertionError;
import org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import walsim.standby.UnlinkRace;

/**
 * Runs Lincheck on {@link UnlinkRace}. The arguments are whether redo is faulty and the maximum
 * number of schedules.
 */
public final class LincheckBaseline {
  /** The schedules and seconds of the search, excluding JVM start-up and page creation. */
  record SearchStatistics(long schedules, double seconds) {
    static SearchStatistics parse(String output) {
      String[] words = output.strip().split(" ", -1);
      return new SearchStatistics(Long.parseLong(words[0]), Double.parseDouble(words[1]));
    }
  }

  private LincheckBaseline() {}

  public static void main(String[] arguments) throws NoSuchMethodException {
    boolean faulty = Boolean.parseBoolean(arguments[0]);
    UnlinkRace.prepareIndex(faulty);
    var race =
        new ExecutionScenario(
            List.of(),
            List.of(createThreadActors("scanBackward"), createThreadActors("redoUnlink")),
            List.of(),
            null);
    var options =
        new ModelCheckingOptions()
            .addCustomScenario(race)
            .iterations(0)
            .invocationsPerIteration(Integer.parseInt(arguments[1]))
            .minimizeFailedScenario(false);
    // Pages are locked, so walsim takes no step within them either, and Lincheck cannot follow
    // their VarHandles.
    options.addGuarantee(
        ManagedStrategyGuaranteeKt.forClasses((String name) ->
                name.startsWith("walsim.wal.") || name.startsWith("walsim.engine.page."))
            .allMethods()
            .ignore());
    long start = System.nanoTime();
    String failure = "";
    try {
      options.check(UnlinkRace.class);
    } catch (LincheckAssertionError error) {
      failure = error.getMessage();
    }
    double seconds = ProcessTimer.getSecondsSince(start);
    if (faulty ? !failure.contains("could not find left sibling") : !failure.isEmpty()) {
      throw new AssertionError("Lincheck came to the wrong result: " + failure);
    }
    System.out.println(UnlinkRace.getRunCount() + " " + seconds);
    System.exit(0);
  }

  private static List<Actor> createThreadActors(String operation) throws NoSuchMethodException {
    return List.of(new Actor(UnlinkRace.class.getMethod(operation), List.of()));
  }
}

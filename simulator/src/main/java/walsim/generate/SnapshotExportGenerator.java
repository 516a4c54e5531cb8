package walsim.generate;

import java.util.ArrayList;
import java.util.List;

/**
 * Generates two sessions on one node that share an exported snapshot, as a parallel pg_dump does.
 */
final class SnapshotExportGenerator implements StepGenerator {
  private enum Phase {
    IDLE,
    EXPORTED,
    IMPORTED
  }

  private final GeneratorState state;
  private final String exporter;
  private final String importer;
  private Phase phase = Phase.IDLE;

  SnapshotExportGenerator(GeneratorState state) {
    this.state = state;
    String node = state.random.nextBoolean(35) ? GeneratorState.PRIMARY : state.selectReadNode();
    this.exporter = state.declareSession("exporter", node);
    this.importer = state.declareSession("importer", node);
  }

  @Override
  public List<GeneratedStep> generateRoundStart() {
    if (phase == Phase.EXPORTED) {
      return List.of();
    }
    var steps = new ArrayList<>(generateFinalSteps());
    steps.addAll(generateExport());
    return List.copyOf(steps);
  }

  /** Usually defers the import to a race. */
  @Override
  public List<GeneratedStep> generateSteps() {
    return phase == Phase.EXPORTED && state.random.nextBoolean(85)
        ? List.of()
        : generateRaceSteps();
  }

  @Override
  public List<GeneratedStep> generateRaceSteps() {
    return switch (phase) {
      case IDLE -> generateExport();
      case EXPORTED -> generateImport();
      case IMPORTED -> generateFinalSteps();
    };
  }

  /** Either session may connect first, and so precede the other in the proc array. */
  private List<GeneratedStep> generateExport() {
    phase = Phase.EXPORTED;
    String begin = "begin isolation level repeatable read";
    GeneratedStep first = GeneratedStep.of(importer, begin);
    GeneratedStep second =
        GeneratedStep.of(exporter, begin, "select pg_export_snapshot()").withSaveName("shared");
    return state.random.nextBoolean(50) ? List.of(first, second) : List.of(second, first);
  }

  /**
   * Saves an id for an import after a failed export. PostgreSQL fails with XX000 on an empty one.
   */
  static GeneratedStep createInitialValue() {
    return GeneratedStep.of(GeneratorState.SETUP_SESSION, "select '00000000-00000000-1'")
        .withSaveName("shared");
  }

  private List<GeneratedStep> generateImport() {
    phase = Phase.IMPORTED;
    GeneratedStep importStep = GeneratedStep.of(importer, "set transaction snapshot :'shared'");
    return state.random.nextBoolean(70)
        ? List.of(importStep, GeneratedStep.of(exporter, "commit"))
        : List.of(importStep);
  }

  @Override
  public List<GeneratedStep> generateFinalSteps() {
    if (phase == Phase.IDLE) {
      return List.of();
    }
    var steps =
        new ArrayList<>(phase == Phase.EXPORTED ? generateImport() : List.<GeneratedStep>of());
    phase = Phase.IDLE;
    steps.add(GeneratedStep.of(importer, state.generateFullScans()));
    steps.add(GeneratedStep.of(importer, "commit"));
    steps.add(GeneratedStep.of(exporter, "commit"));
    return List.copyOf(steps);
  }
}

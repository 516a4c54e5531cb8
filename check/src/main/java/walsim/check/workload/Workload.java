package walsim.check.workload;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import walsim.wal.InputException;

/** The built-in workloads of a primary. Each is a set of clients. */
public enum Workload {
  MIXED("mixed"),
  TRANSFERS("transfers"),
  CHURN("churn"),
  DDL("ddl"),
  SAVEPOINTS("savepoints"),
  PREPARED("prepared"),
  IDLE("idle");

  private final String label;

  Workload(String label) {
    this.label = label;
  }

  public static Workload parse(String name) {
    for (Workload workload : values()) {
      if (workload.label.equalsIgnoreCase(name.strip())) {
        return workload;
      }
    }
    throw new InputException("there is no workload \"" + name + "\", only " + formatLabels());
  }

  public static String formatLabels() {
    return Arrays.stream(values()).map(Workload::label).collect(Collectors.joining(", "));
  }

  public String label() {
    return label;
  }

  public boolean usesTwoPhaseCommit() {
    return this == MIXED || this == PREPARED;
  }

  List<ClientWorkload> createClientWorkloads() {
    return switch (this) {
      case MIXED ->
          List.of(
              new TransferWorkload(),
              new TransferWorkload(),
              new RangeInsertDeleteWorkload(),
              new DdlWorkload(),
              new SavepointWorkload(),
              new TwoPhaseCommitWorkload());
      case TRANSFERS ->
          List.of(
              new TransferWorkload(),
              new TransferWorkload(),
              new TransferWorkload(),
              new TransferWorkload());
      case CHURN -> List.of(new RangeInsertDeleteWorkload());
      case DDL -> List.of(new DdlWorkload());
      case SAVEPOINTS -> List.of(new SavepointWorkload());
      case PREPARED -> List.of(new TwoPhaseCommitWorkload());
      case IDLE -> List.of();
    };
  }
}

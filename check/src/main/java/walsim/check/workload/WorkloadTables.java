package walsim.check.workload;

import java.util.Set;

/**
 * The names of the tables that the built-in workloads use. They belong to the workloads in a
 * cluster that has run one, and are free for clients in any other.
 */
public final class WorkloadTables {
  private static final Set<String> NAMES =
      Set.of(
          TransferWorkload.TABLE,
          RangeInsertDeleteWorkload.TABLE,
          SavepointWorkload.TABLE,
          TwoPhaseCommitWorkload.TABLES.getFirst(),
          TwoPhaseCommitWorkload.TABLES.getLast());

  private WorkloadTables() {}

  public static boolean isWorkloadName(String tableName) {
    return NAMES.contains(tableName) || DdlWorkload.TABLES.contains(tableName);
  }
}

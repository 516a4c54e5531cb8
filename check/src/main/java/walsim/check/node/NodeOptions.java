package walsim.check.node;

import walsim.check.workload.Workload;
import walsim.check.workload.WorkloadRunner;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.wal.InputException;

/**
 * The load on a node.
 *
 * @param workload the transactions that the clients run when the node accepts writes
 * @param rate transactions per second, or 0 for no limit
 * @param readers the number of threads that run checked queries
 * @param subscribes whether the node is a logical replication subscriber
 * @param listens whether SQL clients can connect
 */
public record NodeOptions(
    Workload workload, double rate, int readers, boolean subscribes, boolean listens) {
  /** Two for the workload's client, and two that recovery may have restored. */
  public static final int MIN_PREPARED_TRANSACTIONS = 4;

  public NodeOptions(Workload workload, double rate, int readers) {
    this(workload, rate, readers, false, false);
  }

  /** A subscriber has no clients and no client log. Its publisher finishes its prepares. */
  public static NodeOptions forSubscriber(int readers, boolean listens) {
    return new NodeOptions(Workload.IDLE, 0, readers, true, listens);
  }

  /** Whether the node runs no transaction and no query of its own. */
  public boolean isIdle() {
    return workload == Workload.IDLE && readers == 0;
  }

  /** Throws {@link InputException} if a limit in {@code settings} is too low for this load. */
  public void validateSettings(Settings settings) {
    long sessionCount = WorkloadRunner.countRequiredSessions(workload) + readers + 1L;
    if (settings.get(Setting.MAX_CONNECTIONS) < sessionCount) {
      throw new InputException(
          "workload "
              + workload.label()
              + " with "
              + readers
              + " readers needs max_connections of at least "
              + sessionCount);
    }
    if (workload.usesTwoPhaseCommit()
        && settings.get(Setting.MAX_PREPARED_TRANSACTIONS) < MIN_PREPARED_TRANSACTIONS) {
      throw new InputException(
          "workload "
              + workload.label()
              + " needs max_prepared_transactions of at least "
              + MIN_PREPARED_TRANSACTIONS);
    }
  }
}

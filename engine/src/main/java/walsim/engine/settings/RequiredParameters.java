package walsim.engine.settings;

import java.util.Optional;
import walsim.wal.InputException;
import walsim.wal.record.XlogRecords;

/**
 * The settings that size a node's xid and lock tables. A standby's values must be at least those of
 * its primary.
 */
public record RequiredParameters(
    int connections, int preparedTransactions, int locksPerTransaction) {
  /** PostgreSQL's defaults, and its number for wal_level=logical. */
  private static final int MAX_WORKER_PROCESSES = 8;

  private static final int MAX_WAL_SENDERS = 10;
  private static final int WAL_LEVEL_LOGICAL = 2;

  public static RequiredParameters of(Settings settings) {
    return new RequiredParameters(
        (int) settings.get(Setting.MAX_CONNECTIONS),
        (int) settings.get(Setting.MAX_PREPARED_TRANSACTIONS),
        (int) settings.get(Setting.MAX_LOCKS_PER_TRANSACTION));
  }

  public static RequiredParameters of(XlogRecords.ParameterChange change) {
    return new RequiredParameters(change.maxConnections(), change.maxPrepared(), change.maxLocks());
  }

  public XlogRecords.ParameterChange toParameterChange() {
    return new XlogRecords.ParameterChange(
        connections,
        MAX_WORKER_PROCESSES,
        MAX_WAL_SENDERS,
        preparedTransactions,
        locksPerTransaction,
        WAL_LEVEL_LOGICAL,
        false,
        false);
  }

  /**
   * Describes the first value that is lower than that of {@code primary}; empty if there is none
   * (CheckRequiredParameterValues).
   */
  public Optional<String> findInsufficientParameter(RequiredParameters primary) {
    return findInsufficientParameter(Setting.MAX_CONNECTIONS, connections, primary.connections)
        .or(() ->
            findInsufficientParameter(
                Setting.MAX_PREPARED_TRANSACTIONS,
                preparedTransactions,
                primary.preparedTransactions))
        .or(() ->
            findInsufficientParameter(
                Setting.MAX_LOCKS_PER_TRANSACTION,
                locksPerTransaction,
                primary.locksPerTransaction));
  }

  /** Throws {@link InputException} if a value is lower than that of {@code primary}. */
  public void requireAtLeast(RequiredParameters primary) {
    findInsufficientParameter(primary)
        .ifPresent(message -> {
          throw new InputException(message);
        });
  }

  private static Optional<String> findInsufficientParameter(
      Setting setting, int standbyValue, int primary) {
    return standbyValue >= primary
        ? Optional.empty()
        : Optional.of(
            "recovery aborted because of insufficient parameter settings: %s is %s, and the primary's is %s"
                .formatted(setting.label(), standbyValue, primary));
  }
}

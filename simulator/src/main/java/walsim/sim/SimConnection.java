package walsim.sim;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import walsim.engine.Session;
import walsim.engine.lock.LockManager;
import walsim.engine.recovery.RecoveryControl;
import walsim.engine.type.DataType;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.logical.publish.Publisher;
import walsim.logical.slotsync.SlotSynchronizer;
import walsim.logical.subscribe.ReplicationLauncher;
import walsim.primary.Primary;
import walsim.scenario.Outcome;
import walsim.sql.ColumnDefinition;
import walsim.sql.Statement;
import walsim.sql.executor.NodeServices;
import walsim.sql.executor.StatementExecutor;
import walsim.sql.executor.StatementResult;
import walsim.sql.executor.WaitEvent;
import walsim.sql.system.SystemCatalog;
import walsim.wal.ReadableWal;

/** A client's connection to one incarnation of a node. It returns results in text format. */
final class SimConnection {
  /** Each call is a scheduling point, because it reads the incarnation's {@link Primary}. */
  private record IncarnationServices(NodeIncarnation incarnation) implements NodeServices {
    @Override
    public ReadableWal getWal() {
      return incarnation.node().wal();
    }

    @Override
    public @Nullable Primary getPrimary() {
      return incarnation.primary();
    }

    @Override
    public SlotSynchronizer getSlotSynchronizer() {
      return incarnation.server().replication().slotSynchronizer();
    }

    @Override
    public Publisher getPublisher() {
      return incarnation.server().replication().publisher();
    }

    @Override
    public ReplicationLauncher getReplicationLauncher() {
      return incarnation.getLogicalReplication().subscriber();
    }

    @Override
    public RecoveryControl getRecoveryControl() {
      return incarnation.server();
    }
  }

  private final NodeIncarnation incarnation;
  private final Session session;
  private final StatementExecutor executor;
  private boolean wasInBlock;

  SimConnection(SimulationContext context, String sessionName, NodeIncarnation incarnation) {
    this.incarnation = incarnation;
    this.session = incarnation.engine().connect(sessionName);
    session.settings().setInitial("application_name", sessionName);
    this.executor =
        new StatementExecutor(
            new IncarnationServices(incarnation),
            session,
            new CheckingStatementListener(context, sessionName, incarnation, session),
            SystemCatalog.INSTANCE);
  }

  NodeIncarnation incarnation() {
    return incarnation;
  }

  /**
   * Whether a transaction block was open after the last statement. This is the client's view: the
   * server may have terminated the session since.
   */
  boolean wasInBlock() {
    return wasInBlock;
  }

  /** Returns the lock that the running statement waits for. Call within an inspection. */
  Optional<LockManager.Wait> findLockWait() {
    return incarnation.engine().lockManager().findWait(session.backend().lockOwner());
  }

  Session session() {
    return session;
  }

  WaitEvent getWaitEvent() {
    return executor.getWaitEvent();
  }

  Outcome.Result executeStatement(Statement statement) {
    incarnation
        .deadlockCheck()
        .recordStatement(session.backend().lockOwner(), statement.sql(), wasInBlock);
    try {
      return switch (executor.execute(statement)) {
        case StatementResult.Command command -> Outcome.Result.of(command.commandTag());
        case StatementResult.RowSet rowSet -> formatRowSet(rowSet, executor.getTextFormat());
      };
    } finally {
      wasInBlock = session.isInBlock();
    }
  }

  private static Outcome.Result formatRowSet(StatementResult.RowSet rowSet, TextFormat format) {
    List<ColumnDefinition> columns = rowSet.columns();
    var columnNames = new ArrayList<String>(columns.size());
    for (ColumnDefinition column : columns) {
      columnNames.add(column.name());
    }
    var textRows = new ArrayList<List<@Nullable String>>();
    while (rowSet.rows().hasNext()) {
      List<@Nullable Datum> values = rowSet.rows().next();
      var textRow = new ArrayList<@Nullable String>(columns.size());
      for (int i = 0; i < columns.size(); i++) {
        Datum value = values.get(i);
        DataType type = columns.get(i).type();
        textRow.add(
            value == null || type.oid() == Outcome.Result.VOID_TYPE
                ? null
                : type.formatText(value, format));
      }
      textRows.add(textRow);
    }
    return new Outcome.Result(rowSet.commandTag(), columnNames, textRows);
  }
}

package walsim.logical.protocol;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.catalog.Column;
import walsim.engine.catalog.ReplicaIdentity;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlState;
import walsim.engine.replication.LogicalSlot;

/** A message on a logical replication connection. */
public sealed interface LogicalMessage {
  /** A message that a publisher sends: stream data, a keepalive or an error. */
  sealed interface PublisherMessage extends LogicalMessage {}

  /** A subscriber's request that the publisher executes in a session of its own. */
  sealed interface SessionRequest extends LogicalMessage {}

  /** Precedes a transaction's changes. {@code commitLsn} is the start of its commit record. */
  record Begin(long commitLsn, long time, int xid) implements PublisherMessage {}

  record Commit(long lsn, long endLsn, long time) implements PublisherMessage {}

  /** Describes a table before its first change on a connection, and again after an invalidation. */
  record Relation(int oid, String name, ReplicaIdentity identity, List<RelationColumn> columns)
      implements PublisherMessage {
    public static Relation of(Table table) {
      var keyColumns = new BitSet();
      for (int column : table.listIdentityColumns()) {
        keyColumns.set(column);
      }
      var columns = new ArrayList<RelationColumn>();
      for (Column column : table.columns()) {
        columns.add(
            new RelationColumn(
                column.name(),
                column.type().oid(),
                column.typeModifier(),
                keyColumns.get(columns.size())));
      }
      return new Relation(table.oid(), table.name(), table.replicaIdentity(), List.copyOf(columns));
    }
  }

  /** A column of a {@link Relation}. {@code isKey} marks those of the replica identity. */
  record RelationColumn(String name, int typeOid, int typeModifier, boolean isKey) {}

  /** The operation of a {@link RowChange}. */
  enum RowOperation {
    INSERT("insert"),
    UPDATE("update"),
    DELETE("delete");

    private final String label;

    RowOperation(String label) {
      this.label = label;
    }

    public String label() {
      return label;
    }
  }

  /**
   * A change to one row.
   *
   * @param oldRow the old key, with NULL in the other columns, or the old row; null for an insert,
   *     and for an update that keeps its key
   * @param hasFullOldRow whether {@code oldRow} has every column (REPLICA IDENTITY FULL)
   * @param newRow null for a delete
   */
  record RowChange(
      RowOperation operation,
      int relation,
      @Nullable TupleData oldRow,
      boolean hasFullOldRow,
      @Nullable TupleData newRow)
      implements PublisherMessage {
    public static RowChange ofInsert(int relation, TupleData newRow) {
      return new RowChange(RowOperation.INSERT, relation, null, false, newRow);
    }
  }

  record Truncate(int relation) implements PublisherMessage {}

  /** The steps of a two-phase transaction that share one layout. */
  enum TwoPhaseStep {
    BEGIN_PREPARE,
    PREPARE,
    COMMIT_PREPARED
  }

  /**
   * A two-phase step. The LSNs and the time are those of the PREPARE record, or of the commit
   * record for {@code COMMIT_PREPARED}.
   */
  record Prepared(TwoPhaseStep step, long lsn, long endLsn, long time, int xid, String gid)
      implements PublisherMessage {}

  record RollbackPrepared(
      long prepareEndLsn, long endLsn, long prepareTime, long time, int xid, String gid)
      implements PublisherMessage {}

  /** Every published change before {@code lsn} has been sent. */
  record Keepalive(long lsn) implements PublisherMessage {}

  /** The subscriber has applied and flushed every change before {@code lsn}. */
  record Feedback(long lsn) implements LogicalMessage {}

  /** Requests a {@link Relation} for each published table. */
  record ListTables(List<String> publications) implements SessionRequest {}

  /** Creates a slot. The response has the slot's consistent point. */
  record CreateSlot(String slot, boolean twoPhase, boolean failover) implements SessionRequest {}

  /** Waits until {@code slot} is released, and sets whether standbys synchronize it. */
  record AlterSlot(String slot, boolean failover) implements SessionRequest {}

  /** From a standby that streams with {@code physicalSlot}, requests each {@link FailoverSlot}. */
  record ListFailoverSlots(String physicalSlot) implements SessionRequest {}

  record FailoverSlot(LogicalSlot slot) implements PublisherMessage {}

  /**
   * Recreates {@code slot}, and requests the {@link Relation} and the rows of {@code table} as of
   * its consistent point. The response has that LSN. The publisher's transaction keeps its snapshot
   * and the table's lock until {@link EndCopy}.
   */
  record CopyTable(String slot, String table, boolean failover) implements SessionRequest {}

  /** The subscriber has inserted the rows of a {@link CopyTable}. */
  record EndCopy() implements SessionRequest {}

  /** Ends the stream, waits until {@code slot} is released, and drops it if it exists. */
  record DropSlot(String slot) implements SessionRequest {}

  /**
   * Starts streaming. The response has the actual start LSN, which is later than {@code lsn} if the
   * slot has confirmed more.
   */
  record StartStream(String slot, long lsn, boolean twoPhase, List<String> publications)
      implements LogicalMessage {}

  /** From a publisher, ends the response to a request. From a subscriber, ends the connection. */
  record Done(long lsn) implements LogicalMessage {}

  /** An error on the publisher, which then closes the connection. */
  record Failure(SqlState state, String text) implements PublisherMessage {
    /** Whether the publisher is stopping or starting, which counts as a lost connection. */
    public boolean isShutdown() {
      return state == SqlState.ADMIN_SHUTDOWN || state == SqlState.CANNOT_CONNECT_NOW;
    }
  }
}

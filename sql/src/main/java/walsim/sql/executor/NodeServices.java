package walsim.sql.executor;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.Transaction;
import walsim.engine.recovery.RecoveryControl;
import walsim.engine.type.TextFormat;
import walsim.logical.publish.Publisher;
import walsim.logical.slotsync.SlotSynchronizer;
import walsim.logical.subscribe.ReplicationLauncher;
import walsim.primary.Primary;
import walsim.sql.SqlErrors;
import walsim.sql.query.QueryCatalog;
import walsim.wal.ReadableWal;

/**
 * The components of a node that statements need in addition to their session. Implementations are
 * thread-safe.
 */
public interface NodeServices {
  /**
   * Returns the write side, or null while the node is in recovery. After the first non-null result,
   * every call returns that instance.
   */
  @Nullable Primary getPrimary();

  /** Returns the owner of the node's logical slots. */
  Publisher getPublisher();

  /** Throws SQLSTATE 0A000 unless the node can have replication slots. */
  default SlotSynchronizer getSlotSynchronizer() {
    throw SqlErrors.createUnsupportedError("slot synchronization on this node");
  }

  /** Lists the relations of the session's database. */
  default List<RelationInfo> listRelations(Transaction transaction) {
    return RelationInfo.listAll(transaction.getCatalogSnapshot());
  }

  /** Throws SQLSTATE 0A000 unless the node stores WAL of its own. */
  default ReadableWal getWal() {
    throw SqlErrors.createUnsupportedError("WAL directory functions on this node");
  }

  /** Throws SQLSTATE 0A000 unless clients can inspect and control the node's recovery. */
  default RecoveryControl getRecoveryControl() {
    throw SqlErrors.createUnsupportedError("recovery control functions on this node");
  }

  /**
   * Returns the owner of the node's subscription workers.
   *
   * @throws SqlException with SQLSTATE 0A000 while the node is in recovery
   */
  ReplicationLauncher getReplicationLauncher();

  /**
   * Returns the catalog of one statement if the node serves a real cluster's tables, and null if it
   * has its own. Such a node never has a {@link Primary}. Session lock held.
   */
  default @Nullable QueryCatalog openExternalCatalog(
      Transaction transaction, TextFormat sessionFormat) {
    return null;
  }
}

package walsim.logical.publish;

import walsim.engine.Transaction;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.Publication;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/**
 * Refuses to update or delete from a published table whose rows a subscriber could not identify
 * (CheckCmdReplicaIdentity).
 */
public final class ReplicaIdentityCheck {
  private ReplicaIdentityCheck() {}

  public static void requireForUpdate(Transaction transaction, Table table) {
    if (isPublishedWithoutIdentity(transaction, table)) {
      throw createError(table, "update", "updates", "updating");
    }
  }

  public static void requireForDelete(Transaction transaction, Table table) {
    if (isPublishedWithoutIdentity(transaction, table)) {
      throw createError(table, "delete from", "deletes", "deleting from");
    }
  }

  private static boolean isPublishedWithoutIdentity(Transaction transaction, Table table) {
    if (table.listIdentityColumns().length > 0) {
      return false;
    }
    CatalogSnapshot catalog = transaction.getCatalogSnapshot();
    return catalog
        .streamEntries(Publication.class)
        .anyMatch(publication -> catalog.isPublished(publication, table));
  }

  private static SqlException createError(Table table, String verb, String noun, String gerund) {
    return new SqlException(
            SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
            "cannot %s table \"%s\" because it does not have a replica identity and publishes %s"
                .formatted(verb, table.name(), noun))
        .withHint("To enable " + gerund + " the table, set REPLICA IDENTITY using ALTER TABLE.");
  }
}

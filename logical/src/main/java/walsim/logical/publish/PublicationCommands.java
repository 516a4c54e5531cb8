package walsim.logical.publish;

import java.util.List;
import walsim.engine.Transaction;
import walsim.engine.catalog.Catalog;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.Publication;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.lock.LockMode;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.settings.Variant;
import walsim.primary.Primary;
import walsim.primary.heap.CatalogWriter;

/** CREATE, ALTER and DROP PUBLICATION (publicationcmds.c). An instance serves one statement. */
public final class PublicationCommands {
  /** The tables that a command added to and removed from a publication by name. */
  public record MembershipChange(List<Table> added, List<Table> removed) {}

  private final Primary primary;
  private final Transaction transaction;
  private final CatalogWriter catalog;

  public PublicationCommands(Primary primary, Transaction transaction) {
    this.primary = primary;
    this.transaction = transaction;
    this.catalog = primary.createCatalogWriter(transaction);
  }

  public MembershipChange create(String name, boolean allTables, List<String> names) {
    if (transaction.getCatalogSnapshot().findPublication(name).isPresent()) {
      throw new SqlException(
          SqlState.DUPLICATE_OBJECT, "publication \"" + name + "\" already exists");
    }
    transaction.acquireLock(Catalog.createPublicationLockTag(name), LockMode.EXCLUSIVE, true);
    if (transaction.getCatalogSnapshot().findPublication(name).isPresent()) {
      throw new SqlException(
          SqlState.UNIQUE_VIOLATION,
          "duplicate key value violates unique constraint \"pg_publication_pubname_index\"");
    }
    var publication = new Publication(primary.assignOid(), name, allTables);
    catalog.add(publication);
    return applyMembershipChange(publication, new MembershipChange(lockTables(names), List.of()));
  }

  public MembershipChange drop(String name) {
    Publication publication = openPublication(name, LockMode.ACCESS_EXCLUSIVE);
    List<Table> members =
        publication.allTables()
            ? List.of()
            : transaction.getCatalogSnapshot().listPublishedTables(publication);
    members.forEach(table -> catalog.remove(createMember(publication, table)));
    catalog.remove(publication);
    return new MembershipChange(List.of(), members);
  }

  public MembershipChange addTables(String name, List<String> names) {
    return applyMembershipChange(
        openToAlter(name), new MembershipChange(lockTables(names), List.of()));
  }

  public MembershipChange removeTables(String name, List<String> names) {
    return applyMembershipChange(
        openToAlter(name), new MembershipChange(List.of(), lockTables(names)));
  }

  public MembershipChange setTables(String name, List<String> names) {
    Publication publication = openToAlter(name);
    List<Table> requestedTables = lockTables(names);
    List<Table> currentTables = transaction.getCatalogSnapshot().listPublishedTables(publication);
    List<Table> removedTables =
        lockTables(
            currentTables.stream()
                .map(Table::name)
                .filter(table -> !names.contains(table))
                .toList());
    // A transaction that held one of these table locks may already have removed the table.
    CatalogSnapshot currentCatalog = transaction.getCatalogSnapshot();
    return applyMembershipChange(
        publication,
        new MembershipChange(
            requestedTables.stream().filter(table -> !currentTables.contains(table)).toList(),
            removedTables.stream()
                .filter(table -> currentCatalog.isPublished(publication, table))
                .toList()));
  }

  private MembershipChange applyMembershipChange(Publication publication, MembershipChange edit) {
    for (Table table : edit.removed) {
      if (!transaction.getCatalogSnapshot().isPublished(publication, table)) {
        throw new SqlException(
            SqlState.UNDEFINED_OBJECT,
            "relation \"" + table.name() + "\" is not part of the publication");
      }
      catalog.remove(createMember(publication, table));
    }
    for (Table table : edit.added) {
      if (transaction.getCatalogSnapshot().isPublished(publication, table)) {
        throw new SqlException(
            SqlState.DUPLICATE_OBJECT,
            "relation \""
                + table.name()
                + "\" is already member of publication \""
                + publication.name()
                + "\"");
      }
      catalog.add(createMember(publication, table));
    }
    primary.engine().runtime().reachInjectionPoint(InjectionPoint.PUBLICATION_CHANGED);
    return edit;
  }

  /**
   * Locks the tables against other publication changes and vacuum, but not against writers
   * (OpenTableList).
   */
  private List<Table> lockTables(List<String> names) {
    LockMode mode =
        primary.engine().settings().has(Variant.PUBLICATION_STRONG_LOCK)
            ? LockMode.SHARE_ROW_EXCLUSIVE
            : LockMode.SHARE_UPDATE_EXCLUSIVE;
    return names.stream().distinct().map(name -> transaction.lockTable(name, mode, true)).toList();
  }

  private Publication openToAlter(String name) {
    Publication publication = transaction.getCatalogSnapshot().getPublication(name);
    if (publication.allTables()) {
      throw new SqlException(
          SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
          "publication \"" + name + "\" is defined as FOR ALL TABLES");
    }
    return openPublication(
        name,
        primary.engine().settings().has(Variant.ALTER_PUBLICATION_SHARES_LOCK)
            ? LockMode.ACCESS_SHARE
            : LockMode.ACCESS_EXCLUSIVE);
  }

  private Publication openPublication(String name, LockMode mode) {
    transaction.getCatalogSnapshot().getPublication(name);
    transaction.acquireLock(Catalog.createPublicationLockTag(name), mode, true);
    return transaction.getCatalogSnapshot().getPublication(name);
  }

  private static Publication.Member createMember(Publication publication, Table table) {
    return new Publication.Member(publication.oid(), table.oid());
  }
}

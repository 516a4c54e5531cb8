package walsim.analysis.changes;

import walsim.wal.RelFileLocator;

/** What an entry of the {@link PendingChangeLog} refers to. */
sealed interface BufferedTable permits ChangedTable, TableRemoval, BufferedTable.UnresolvedFile {
  /**
   * A file whose relation is looked up at the commit. Before recovery is consistent, the catalog's
   * pages may be torn or newer than the record.
   */
  record UnresolvedFile(RelFileLocator locator) implements BufferedTable {}
}

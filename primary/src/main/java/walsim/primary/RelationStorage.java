package walsim.primary;

import java.util.List;
import walsim.engine.Engine;
import walsim.engine.Transaction;
import walsim.engine.catalog.Index;
import walsim.engine.catalog.Table;
import walsim.primary.btree.Btree;
import walsim.primary.heap.CatalogWriter;
import walsim.primary.log.WalWriter;
import walsim.primary.xact.XidOidAllocator;
import walsim.wal.ForkNumber;
import walsim.wal.RelFileLocator;
import walsim.wal.record.XlogRecords;

/** The OIDs, files and catalog rows that the commands on relations create. */
record RelationStorage(Engine engine, WalWriter wal, XidOidAllocator idAllocator) {
  /** Creates empty files, which are deleted if the transaction aborts (RelationCreateStorage). */
  void createFiles(Transaction transaction, List<RelFileLocator> files) {
    transaction.scheduleFileDeletion(List.of(), files);
    files.forEach(file -> createFile(file, transaction.getOrAssignXid()));
  }

  void createFile(RelFileLocator locator, int xid) {
    engine.bufferPool().createFork(engine.bufferPool().getFork(locator, ForkNumber.MAIN));
    wal.insert(new XlogRecords.StorageCreate(locator, ForkNumber.MAIN).toRecord().setXid(xid));
  }

  Btree openBtree(Table table, Index index) {
    return new Btree(engine, wal, table.getDefinition(index), table.name());
  }

  CatalogWriter createCatalogWriter(Transaction transaction) {
    return new CatalogWriter(engine, wal, transaction);
  }
}

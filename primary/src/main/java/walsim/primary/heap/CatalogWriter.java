package walsim.primary.heap;

import java.util.HashSet;
import java.util.List;
import walsim.engine.Engine;
import walsim.engine.Transaction;
import walsim.engine.catalog.Catalog;
import walsim.engine.catalog.CatalogEntry;
import walsim.engine.catalog.CatalogRowCodec;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.Publication;
import walsim.engine.catalog.Sequence;
import walsim.engine.catalog.Subscription;
import walsim.engine.catalog.Table;
import walsim.engine.page.HeapTuple;
import walsim.engine.type.Datum;
import walsim.primary.log.WalWriter;
import walsim.wal.ByteWriter;
import walsim.wal.record.Invalidation;

/** Changes catalog rows for one transaction, which holds the locks that exclude other writers. */
public final class CatalogWriter {
  private final Transaction transaction;
  private final HeapWriter heap;

  public CatalogWriter(Engine engine, WalWriter wal, Transaction transaction) {
    this.transaction = transaction;
    this.heap =
        new HeapWriter(engine, wal, transaction, Catalog.LOCATOR, Table.DEFAULT_FILL_FACTOR);
  }

  public void add(CatalogEntry entry) {
    CatalogRowCodec.encodeRows(entry).forEach(this::insertRow);
    transaction.invalidateRelation(getInvalidatedRelation(entry));
  }

  /**
   * Deletes the entry's rows if they exist. A membership may already have been deleted with its
   * table, publication or subscription.
   */
  public void remove(CatalogEntry entry) {
    CatalogSnapshot catalog = transaction.getCatalogSnapshot();
    for (Datum row : CatalogRowCodec.encodeRows(entry)) {
      catalog.findTid(row).ifPresent(tid -> heap.delete(tid, OldIdentity.NONE));
    }
    transaction.invalidateRelation(getInvalidatedRelation(entry));
  }

  /** Rewrites the rows in which two versions of an entry differ. */
  public void replace(CatalogEntry old, CatalogEntry next) {
    CatalogSnapshot catalog = transaction.getCatalogSnapshot();
    List<Datum> oldRows = CatalogRowCodec.encodeRows(old);
    List<Datum> nextRows = CatalogRowCodec.encodeRows(next);
    var unchanged = new HashSet<Datum>(oldRows);
    unchanged.retainAll(new HashSet<>(nextRows));
    for (Datum row : oldRows) {
      if (!unchanged.contains(row)) {
        heap.delete(catalog.findTid(row).orElseThrow(), OldIdentity.NONE);
      }
    }
    for (Datum row : nextRows) {
      if (!unchanged.contains(row)) {
        insertRow(row);
      }
    }
    transaction.invalidateRelation(getInvalidatedRelation(next));
  }

  private void insertRow(Datum row) {
    var tuple = new ByteWriter();
    HeapTuple.writeLoggedHeader(row.length() / Long.BYTES, null, false, tuple);
    heap.insert(tuple.writeBytes(row.toArray()).toArray());
  }

  /**
   * Returns the relation to invalidate. Any change to a publication or its tables invalidates a
   * decoder's whole cache (rel_sync_cache_publication_cb). A subscription affects no cached table.
   */
  private static int getInvalidatedRelation(CatalogEntry entry) {
    return switch (entry) {
      case Table table -> table.oid();
      case Sequence sequence -> sequence.oid();
      case Publication _, Publication.Member _ -> Invalidation.ALL_RELATIONS;
      case Subscription _, Subscription.Member _ -> Catalog.OID;
    };
  }
}

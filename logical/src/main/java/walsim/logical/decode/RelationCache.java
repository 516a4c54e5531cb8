package walsim.logical.decode;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.Table;
import walsim.engine.replication.OutputPlugin;
import walsim.logical.protocol.LoggedTupleEncoder;
import walsim.logical.protocol.TupleDataEncoder;
import walsim.wal.record.Invalidation;

/**
 * A decoder's table cache (RelationSyncCache). An entry is loaded under the snapshot of the first
 * change that needs it, and applies to every later change until an invalidation removes it.
 */
final class RelationCache {
  /** A table, and whether its changes are published. */
  static final class Entry {
    final Table table;
    final boolean published;
    final LoggedTupleEncoder encoder;

    /** Whether the table's relation message has been sent on this connection. */
    boolean schemaSent;

    private Entry(Table table, boolean published, TupleDataEncoder rowEncoder) {
      this.table = table;
      this.published = published;
      this.encoder = new LoggedTupleEncoder(table.descriptor(), rowEncoder);
    }
  }

  private final OutputPlugin plugin;
  private final List<String> publications;
  private final TupleDataEncoder rowEncoder = new TupleDataEncoder();
  private final Map<Integer, Entry> byOid = new HashMap<>();
  private final Map<Integer, Entry> byFile = new HashMap<>();

  /**
   * The last entry found. Consecutive changes usually have the same table, so this avoids boxing a
   * map key.
   */
  private @Nullable Entry lastEntry;

  /** Only pgoutput filters by {@code publications}. */
  RelationCache(OutputPlugin plugin, List<String> publications) {
    this.plugin = plugin;
    this.publications = publications;
  }

  @Nullable Entry findByFile(int file) {
    if (lastEntry == null || lastEntry.table.file() != file) {
      lastEntry = byFile.get(file);
    }
    return lastEntry;
  }

  /**
   * Caches {@code table}. As in PostgreSQL 15, fails if a requested publication does not yet exist
   * in {@code catalog}.
   */
  Entry load(CatalogSnapshot catalog, Table table) {
    var entry =
        new Entry(
            table,
            plugin != OutputPlugin.PGOUTPUT
                || publications.stream().map(catalog::getPublication).toList().stream()
                    .anyMatch(publication -> catalog.isPublished(publication, table)),
            rowEncoder);
    invalidate(table.oid());
    byOid.put(table.oid(), entry);
    byFile.put(table.file(), entry);
    return entry;
  }

  void invalidateAll(Collection<Invalidation> messages) {
    messages.forEach(message -> invalidate(message.relation()));
  }

  void invalidate(int relation) {
    lastEntry = null;
    if (relation == Invalidation.ALL_RELATIONS) {
      byOid.clear();
      byFile.clear();
    }
    Entry entry = byOid.remove(relation);
    if (entry != null) {
      byFile.remove(entry.table.file());
    }
  }
}

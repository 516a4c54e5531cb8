package walsim.primary.btree;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.page.IndexTuple;
import walsim.engine.scan.IndexEntryOrder;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;

/**
 * Builds an index from the rows of a table (btbuild): collects the entries, sorts them in memory,
 * and writes each page once. No other transaction may see the index yet.
 */
public final class BtreeBuilder {
  /** The heap space of an entry beyond its bytes: the array header, references and sort space. */
  private static final int ENTRY_OVERHEAD_BYTES = 28;

  private final Btree tree;
  private final boolean isUnique;
  private final IndexTupleCodec codec;
  private final List<byte[]> entries = new ArrayList<>();

  /** The entries of dead rows in a unique index, which are exempt from the uniqueness check. */
  private final List<byte[]> deadEntries = new ArrayList<>();

  private final long maxSortBytes = Runtime.getRuntime().maxMemory() / 3;
  private long sortBytes;

  public BtreeBuilder(Btree tree, boolean isUnique) {
    this.tree = tree;
    this.isUnique = isUnique;
    this.codec = tree.createCodec();
  }

  /**
   * Adds a copy of an entry, in any order.
   *
   * @param key the values of the index's columns, with null for NULL
   * @param isAlive false for a deleted row version that a snapshot may still need
   * @throws SqlException with 54000 if the entry is too large, or with 53200 if the entries exceed
   *     a third of the Java heap
   */
  public void add(@Nullable Datum[] key, long heapTid, boolean isAlive) {
    byte[] entry = codec.encodeEntry(key, heapTid);
    sortBytes += entry.length + ENTRY_OVERHEAD_BYTES;
    if (sortBytes > maxSortBytes) {
      throw new SqlException(
          SqlState.OUT_OF_MEMORY,
          "out of memory",
          "The entries of index \"%s\" exceed %s MB, a third of the Java heap (-Xmx)."
              .formatted(tree.definition().name(), maxSortBytes >> 20),
          false);
    }
    (isAlive || !isUnique ? entries : deadEntries).add(entry);
  }

  /**
   * Writes the index to its empty file, in place of {@link Btree#initialize}.
   *
   * @throws SqlException with 23505, before it writes anything, if the index is unique and two live
   *     entries have equal keys without a NULL
   */
  public void build() {
    var order = new IndexEntryOrder(tree.definition());
    entries.sort(order);
    if (isUnique) {
      requireUniqueKeys(order);
    }
    if (entries.addAll(deadEntries)) {
      entries.sort(order);
    }
    if (entries.isEmpty()) {
      tree.initialize();
    } else {
      new BtreeLoader(tree, codec).writeTree(entries);
    }
  }

  private void requireUniqueKeys(IndexEntryOrder order) {
    int keyCount = tree.definition().keys().size();
    for (int i = 1; i < entries.size(); i++) {
      byte[] entry = entries.get(i - 1);
      if (order.countEqualColumns(entry, entries.get(i)) == keyCount
          && !IndexTuple.of(entry).hasNullAmong(keyCount)) {
        String key = tree.definition().formatKey(codec.decodeKey(entry), TextFormat.DEFAULT);
        throw new SqlException(
            SqlState.UNIQUE_VIOLATION,
            "could not create unique index \"" + tree.definition().name() + "\"",
            "Key " + key + " is duplicated.",
            false);
      }
    }
  }
}

package walsim.cluster.catalog;

import java.util.Arrays;
import java.util.Objects;
import walsim.engine.page.IndexTuple;
import walsim.engine.page.SearchKey;
import walsim.engine.scan.IndexRange;
import walsim.wal.Bytes;

/**
 * Key ranges of catalog and TOAST indexes. Their leading columns have fixed types and no nulls, so
 * they are searched without a descriptor, which only such a search could provide.
 */
final class CatalogKeys {
  private static final int DATA_OFFSET = 8;

  private CatalogKeys() {}

  /** The entries whose leading columns, of type oid, equal {@code oids}. */
  static IndexRange createOidRange(int... oids) {
    return new IndexRange(
        tuple -> compareOids(tuple, oids) > 0, tuple -> compareOids(tuple, oids) >= 0);
  }

  /** The entries whose first column, of type name, equals {@code name}. */
  static IndexRange createNameRange(byte[] name) {
    byte[] terminated = Arrays.copyOf(name, name.length + 1);
    SearchKey start = tuple -> compareName(tuple, terminated) > 0;
    return new IndexRange(start, tuple -> compareName(tuple, terminated) >= 0);
  }

  /** A column that suffix truncation removed from a pivot is lower than every key. */
  private static int compareOids(IndexTuple tuple, int[] oids) {
    int columnCount = tuple.getColumnCount(oids.length);
    for (int i = 0; i < columnCount; i++) {
      int stored =
          Bytes.getInt32(tuple.bytes(), tuple.position() + DATA_OFFSET + i * Integer.BYTES);
      if (stored != oids[i]) {
        return Integer.compareUnsigned(oids[i], stored);
      }
    }
    return columnCount < oids.length ? 1 : 0;
  }

  /**
   * An index stores a name as a C string. Like every search key, it throws {@link
   * IndexOutOfBoundsException} for a tuple outside its page, which a scan reports as corruption.
   */
  private static int compareName(IndexTuple tuple, byte[] terminated) {
    int start = Objects.checkIndex(tuple.position() + DATA_OFFSET, tuple.bytes().length);
    int end = Math.min(start + terminated.length, tuple.bytes().length);
    return Arrays.compareUnsigned(terminated, 0, terminated.length, tuple.bytes(), start, end);
  }
}

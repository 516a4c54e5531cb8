package walsim.cluster.catalog;

import java.util.Arrays;
import java.util.Map;
import walsim.engine.page.HeapTuple;
import walsim.wal.Bytes;
import walsim.wal.InputException;

/**
 * A copy of a catalog's tuple. Its leading columns, which have fixed lengths and are never null,
 * are read by name at constant offsets (GETSTRUCT). {@link DatabaseCatalog#readValue} reads the
 * others.
 */
public final class CatalogRow {
  public static final int NAME_SIZE = 64;

  private final int catalogOid;
  private final Map<String, Integer> offsets;
  private final byte[] bytes;
  private final int dataPosition;

  CatalogRow(int catalogOid, Map<String, Integer> offsets, byte[] bytes) {
    this.catalogOid = catalogOid;
    this.offsets = offsets;
    this.bytes = bytes;
    this.dataPosition = new HeapTuple(bytes, 0).getDataPosition();
  }

  int catalogOid() {
    return catalogOid;
  }

  byte[] bytes() {
    return bytes;
  }

  /** Whether this version of the catalog has such a column of fixed length. */
  public boolean hasFixedColumn(String column) {
    return offsets.containsKey(column);
  }

  /** Reads an {@code oid} or an {@code integer}. */
  public int getInt32(String column) {
    return Bytes.getInt32(bytes, findPosition(column, Integer.BYTES));
  }

  public int getInt16(String column) {
    return (short) Bytes.getUint16(bytes, findPosition(column, Short.BYTES));
  }

  public char getChar(String column) {
    return (char) Bytes.getUint8(bytes, findPosition(column, 1));
  }

  public boolean getBoolean(String column) {
    return getChar(column) != 0;
  }

  /** Reads a {@code name}, in the database's encoding and without its padding. */
  public byte[] getNameBytes(String column) {
    int start = findPosition(column, NAME_SIZE);
    int end = start;
    while (end < start + NAME_SIZE && bytes[end] != 0) {
      end++;
    }
    return Arrays.copyOfRange(bytes, start, end);
  }

  private int findPosition(String column, int length) {
    Integer offset = offsets.get(column);
    if (offset == null || dataPosition + offset + length > bytes.length) {
      throw new InputException(
          "a row of the system catalog "
              + catalogOid
              + " has no column "
              + column
              + ": the catalog is corrupted, so use another base");
    }
    return dataPosition + offset;
  }
}

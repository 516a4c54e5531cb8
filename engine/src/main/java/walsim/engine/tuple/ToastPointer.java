package walsim.engine.tuple;

import walsim.engine.type.CorruptDataException;
import walsim.engine.type.Datum;
import walsim.engine.type.Varlena;

/**
 * A reference to a value in a TOAST table (varatt_external).
 *
 * @param rawSize the size of the value after decompression, without a header
 * @param storedSize the total size of the chunks
 * @param valueId the chunk_id of the chunks
 * @param toastRelationOid the TOAST table's pg_class.oid, which is not its file number
 */
public record ToastPointer(int rawSize, int storedSize, int valueId, int toastRelationOid) {
  private static final int RAW_SIZE = 2;
  private static final int STORED_SIZE = 6;
  private static final int VALUE_ID = 10;
  private static final int RELATION = 14;
  private static final int SIZE_BITS = 0x3FFFFFFF;

  static ToastPointer read(Datum data, int start) {
    int rawSize = data.getInt32(start + RAW_SIZE) - Varlena.HEADER_SIZE;
    int storedSize = data.getInt32(start + STORED_SIZE) & SIZE_BITS;
    if (rawSize < storedSize || rawSize > SIZE_BITS) {
      throw new CorruptDataException(
          "a TOAST pointer has the raw size " + rawSize + " and the stored size " + storedSize);
    }
    return new ToastPointer(
        rawSize, storedSize, data.getInt32(start + VALUE_ID), data.getInt32(start + RELATION));
  }

  /** Returns the value, given its concatenated chunks. */
  public Datum decodeChunks(byte[] chunks) {
    Datum value = Datum.of(chunks);
    if (chunks.length == storedSize && storedSize < rawSize) {
      value = Varlena.decompress(value);
    }
    if (chunks.length != storedSize || value.length() != rawSize) {
      throw new CorruptDataException(
          "TOAST value %s has %s bytes in its chunks and %s raw bytes, expected %s and %s"
              .formatted(
                  Integer.toUnsignedString(valueId),
                  chunks.length,
                  value.length(),
                  storedSize,
                  rawSize));
    }
    return value;
  }
}

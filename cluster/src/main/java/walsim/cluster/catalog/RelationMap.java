package walsim.cluster.catalog;

import java.util.HashMap;
import java.util.Map;
import walsim.wal.ByteReader;
import walsim.wal.Bytes;
import walsim.wal.CatalogLayout;
import walsim.wal.InputException;

/**
 * A {@code pg_filenode.map}: the file numbers of the catalogs that are needed to read {@code
 * pg_class}, and of the shared ones.
 */
record RelationMap(Map<Integer, Integer> fileNumbersByOid) {
  private static final int MAGIC = 0x592717;
  private static final int HEADER_SIZE = 8;
  private static final int MAPPING_SIZE = 8;

  /** Parses the file at {@code path}, as read_relmap_file does. */
  static RelationMap parse(byte[] contents, CatalogLayout layout, String path) {
    int crcOffset = HEADER_SIZE + layout.maxMappingCount() * MAPPING_SIZE;
    if (contents.length < crcOffset + Integer.BYTES) {
      throw createError(path, contents.length == 0 ? "is missing or empty" : "is too short");
    }
    var in = new ByteReader(contents);
    int magic = in.readInt32();
    int count = in.readInt32();
    if (magic != MAGIC || count < 0 || count > layout.maxMappingCount()) {
      throw createError(path, "contains invalid data");
    }
    if (Bytes.computeCrc(contents, 0, crcOffset) != Bytes.getInt32(contents, crcOffset)) {
      throw createError(path, "has an incorrect checksum");
    }
    var fileNumbers = new HashMap<Integer, Integer>();
    for (int i = 0; i < count; i++) {
      fileNumbers.put(in.readInt32(), in.readInt32());
    }
    return new RelationMap(fileNumbers);
  }

  private static InputException createError(String path, String problem) {
    return new InputException(
        "the relation mapping file " + path + " " + problem + ": restore it, or use another base");
  }

  /** Returns 0 if the relation is not mapped. */
  int getFileNumber(int oid) {
    return fileNumbersByOid.getOrDefault(oid, 0);
  }

  /** Returns 0 if no mapped relation has the file. */
  int getOid(int fileNumber) {
    for (Map.Entry<Integer, Integer> mapping : fileNumbersByOid.entrySet()) {
      if (mapping.getValue() == fileNumber) {
        return mapping.getKey();
      }
    }
    return 0;
  }
}

package walsim.engine.page;

import walsim.wal.Bytes;

/** Encodes the tuples of an index on one bigint. */
final class BigintTuples {
  private BigintTuples() {}

  static byte[] encodeEntry(long key, long heapTid) {
    byte[] tuple = new byte[IndexTuple.HEADER_SIZE + Long.BYTES];
    IndexTuple.writeEntryHeader(tuple, heapTid, false, false);
    Bytes.putInt64(tuple, IndexTuple.HEADER_SIZE, key);
    return tuple;
  }

  static byte[] encodePivot(long key, long heapTid, int downlink) {
    byte[] pivot = IndexTuple.of(encodeEntry(key, Tid.NONE)).copyAsPivot(1, heapTid);
    return IndexTuple.of(pivot).copyWithLink(downlink);
  }
}

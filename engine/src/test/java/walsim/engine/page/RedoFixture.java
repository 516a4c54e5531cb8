package walsim.engine.page;

import java.util.HashMap;
import java.util.Map;
import walsim.wal.ByteWriter;
import walsim.wal.RecordBuilder;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;

/** Applies records to pages that are kept by block number. */
final class RedoFixture {
  private static final RelFileLocator RELATION = new RelFileLocator(1663, 5, 16384);

  private final Map<Integer, Page> pages = new HashMap<>();

  /** A record's reference to a page, with its data. */
  record Block(int id, int number, byte[] data) {
    Block(int id, int number) {
      this(id, number, new byte[0]);
    }
  }

  static byte[] encodeOffsets(int... offsets) {
    return new ByteWriter().writeUint16Array(offsets).toArray();
  }

  Page getPage(int number) {
    return pages.computeIfAbsent(number, _ -> new Page());
  }

  void apply(RecordBuilder builder, Block... blocks) {
    for (Block block : blocks) {
      builder.addBlock(block.id, RELATION, block.number, false, block.data);
    }
    WalRecord record = new WalRecord().decode(builder.encode(), 0, 0, 0);
    record
        .listBlocks()
        .forEach(block -> PageEdits.apply(record, block, getPage(block.blockNumber())));
  }

  /** Returns a row of bigints in the form of a record. */
  static byte[] encodeTuple(boolean heapOnly, long... columns) {
    var out = new ByteWriter();
    HeapTuple.writeLoggedHeader(columns.length, null, false, out);
    for (long column : columns) {
      out.writeInt64(column);
    }
    byte[] tuple = out.toArray();
    HeapTuple.markLoggedAsNew(tuple, heapOnly, heapOnly);
    return tuple;
  }
}

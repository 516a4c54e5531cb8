package walsim.engine.scan;

import org.jspecify.annotations.Nullable;
import walsim.engine.page.HeapTuple;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.type.Datum;

/**
 * One version of a row. Its values are not views of a page.
 *
 * @param values in column order, with null for NULL
 * @param xmax the header field as it was when the version was read
 */
public record TableRow(@Nullable Datum[] values, long tid, int xmin, int xmax) {
  /** Decodes a tuple that was copied from {@code tid}. */
  public static TableRow decode(TupleDecoder decoder, byte[] tuple, long tid) {
    var header = new HeapTuple(tuple, 0);
    return new TableRow(
        decoder.setHeapTuple(tuple, 0, tuple.length).getValues(),
        tid,
        header.xmin(),
        header.xmax());
  }
}

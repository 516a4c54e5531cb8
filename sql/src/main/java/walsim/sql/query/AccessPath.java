package walsim.sql.query;

import java.util.List;
import walsim.engine.scan.Direction;
import walsim.engine.scan.IndexDefinition;
import walsim.engine.scan.IndexRange;

/** How a {@link TablePart} is read. A path may yield more rows than WHERE selects. */
public sealed interface AccessPath {
  /** Names the path as EXPLAIN does. */
  default String describe() {
    return switch (this) {
      case SequentialScan _ -> "Seq Scan";
      case BitmapScan scan -> "Bitmap Heap Scan using " + scan.index().name();
      case OrderedScan scan ->
          (scan.direction() == Direction.FORWARD ? "Index Scan" : "Index Scan Backward")
              + " using "
              + scan.index().name();
    };
  }

  /** All rows, in physical order. */
  record SequentialScan() implements AccessPath {}

  /** The rows of the heap pages to which entries of the ranges point, in physical order. */
  record BitmapScan(IndexDefinition index, List<IndexRange> ranges) implements AccessPath {}

  /** The rows of a range, in the order of the index. */
  record OrderedScan(IndexDefinition index, IndexRange range, Direction direction)
      implements AccessPath {}
}

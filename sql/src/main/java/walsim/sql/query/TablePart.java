package walsim.sql.query;

import java.util.List;
import walsim.engine.scan.IndexDefinition;

/** One heap of a {@link QueryTable}: the table itself, a partition or an inheritance child. */
public interface TablePart {
  /** Lists the B-trees that have an entry for each visible row. */
  List<IndexDefinition> listIndexes();

  /** Returns the index in {@link QueryTable#columns} of a column of the heap, or -1. */
  int findTableColumn(int heapColumn);

  /** Whether its scans must be opened when the query starts, because they take its snapshot. */
  default boolean opensEagerly() {
    return true;
  }

  /** Returns the visible rows on {@code path} that pass the request's filter. */
  RowSource openScan(AccessPath path, ScanRequest request);
}

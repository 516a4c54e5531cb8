package walsim.sql.query;

import java.util.List;
import java.util.function.Supplier;
import walsim.engine.scan.IndexDefinition;

/** The rows of a function, a VALUES list, a subquery or a system view. */
public record ComputedPart(Supplier<RowSource> rows) implements TablePart {
  @Override
  public List<IndexDefinition> listIndexes() {
    return List.of();
  }

  @Override
  public int findTableColumn(int heapColumn) {
    return -1;
  }

  @Override
  public RowSource openScan(AccessPath path, ScanRequest request) {
    return RowSources.mapRows(rows.get(), request::selectRow);
  }
}

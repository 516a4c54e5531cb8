package walsim.check;

import java.util.List;
import walsim.engine.catalog.Table;
import walsim.engine.scan.Direction;
import walsim.engine.scan.KeyRange;
import walsim.engine.scan.Row;
import walsim.engine.xact.Snapshot;

/** The parameters of a scan, and the rows that it returned. */
public record ScanResult(
    Table table, KeyRange range, Direction direction, Snapshot snapshot, List<Row> rows) {
  @Override
  public String toString() {
    return "a "
        + (direction == Direction.FORWARD ? "forward" : "backward")
        + " scan of "
        + range
        + " in \""
        + table.name()
        + "\" under snapshot "
        + snapshot;
  }
}

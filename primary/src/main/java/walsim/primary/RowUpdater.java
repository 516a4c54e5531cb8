package walsim.primary;

import org.jspecify.annotations.Nullable;
import walsim.engine.scan.TableRow;
import walsim.engine.type.Datum;

/** The SET list of an UPDATE, and its WHERE clause for a row that changed after it was scanned. */
public interface RowUpdater {
  /**
   * Returns the new value of each column in a new array, or null to leave the row unchanged. No
   * content lock is held.
   *
   * @param current the scanned row, or a newer version that another transaction has committed
   */
  @Nullable Datum @Nullable [] computeValues(TableRow current);
}

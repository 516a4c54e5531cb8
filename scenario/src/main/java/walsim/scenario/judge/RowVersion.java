package walsim.scenario.judge;

import org.jspecify.annotations.Nullable;
import walsim.check.RowValues;

/**
 * The effect of a write on one row.
 *
 * @param rowId identifies the row from its insertion on
 * @param number 0 for the insertion, and one more for each later write
 * @param oldValues null for the insertion
 * @param newValues null for the deletion
 */
record RowVersion(
    long rowId, int number, @Nullable RowValues oldValues, @Nullable RowValues newValues) {
  RowVersion createSuccessor(@Nullable RowValues values) {
    return new RowVersion(rowId, number + 1, newValues, values);
  }
}

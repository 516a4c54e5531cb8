package walsim.check;

import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.Transaction;
import walsim.engine.error.SqlException;
import walsim.engine.type.Datum;
import walsim.sql.executor.TableScanInfo;

/**
 * Checks that one scan of a simulation returns exactly the rows that its snapshot sees in the
 * {@link History} and that satisfy its filter, and in its order if it has one. If a row is missing,
 * also checks that the heap still contains it, because vacuum must not remove a row that an active
 * snapshot sees.
 */
public final class RowCheck {
  private final Engine engine;
  private final TableScanInfo scan;

  /** The visible rows that the scan has not returned, and that its filter does not reject. */
  private final RowMultiset remainingRows;

  /**
   * The rows that the scan must return, in its order. It lacks those for which the filter is
   * volatile or fails: the scan may or may not return them.
   */
  private final List<RowValues> requiredRows;

  /** The scan has returned the elements of {@link #requiredRows} before this index. */
  private int nextIndex;

  private @Nullable RowValues previousRow;

  /** Set after a violation, and on a subscriber, whose replicated rows are not in the history. */
  private boolean isDisabled;

  /** Computes the expected rows. Must be called when the scan begins. */
  public RowCheck(History history, NodeView node, Transaction reader, TableScanInfo scan) {
    this.engine = node.engine();
    this.scan = scan;
    this.isDisabled = history.isSubscriber(node.walGeneration());
    Predicate<@Nullable Datum[]> filter = scan.filter();
    var undecidedRows = new RowMultiset();
    this.remainingRows =
        history.computeRows(
            scan.table(),
            node,
            change -> isVisible(change, reader),
            row -> {
              try {
                return filter == null || filter.test(row.values());
              } catch (SqlException _) {
                undecidedRows.add(row);
                return true;
              }
            });
    this.requiredRows = remainingRows.toList();
    requiredRows.removeIf(row -> filter == null || undecidedRows.contains(row));
    Comparator<@Nullable Datum[]> order = scan.order();
    if (order != null) {
      requiredRows.sort((left, right) -> order.compare(left.values(), right.values()));
    }
  }

  private boolean isVisible(History.Change change, Transaction reader) {
    return reader.ownsXid(change.xid())
        || ReferenceModel.getVisibility(
                engine, scan.snapshot(), change.writer().xid(), change.xid())
            == ReferenceModel.Visibility.VISIBLE;
  }

  /** Checks the next {@code rows} of the scan, which has no more if {@code isExhausted}. */
  public void checkRows(List<@Nullable Datum[]> rows, boolean isExhausted, Violations violations) {
    for (int index = 0; index < rows.size() && !isDisabled; index++) {
      checkRow(new RowValues(rows.get(index)), violations);
    }
    RowValues missing = isExhausted && !isDisabled ? findNextRequiredRow() : null;
    if (missing != null) {
      reportMissingRow(ScanCheck.END_OF_SCAN, missing, violations);
    }
  }

  private void checkRow(RowValues row, Violations violations) {
    RowValues next = findNextRequiredRow();
    if (next != null && precedes(next, row)) {
      reportMissingRow(row.format(scan.table()), next, violations);
    } else if (!remainingRows.remove(row) || (previousRow != null && precedes(row, previousRow))) {
      String expected =
          next == null && scan.filter() != null
              ? ScanCheck.END_OF_SCAN
              : next != null && scan.order() != null
                  ? next.format(scan.table())
                  : "only rows that the snapshot sees, once each";
      reportMismatch(row.format(scan.table()), expected, violations);
    }
    previousRow = row;
  }

  private boolean precedes(RowValues left, RowValues right) {
    Comparator<@Nullable Datum[]> order = scan.order();
    return order != null && order.compare(left.values(), right.values()) < 0;
  }

  /** Returns the first required row that the scan has yet to return, or null. */
  private @Nullable RowValues findNextRequiredRow() {
    while (nextIndex < requiredRows.size()
        && !remainingRows.contains(requiredRows.get(nextIndex))) {
      nextIndex++;
    }
    return nextIndex < requiredRows.size() ? requiredRows.get(nextIndex) : null;
  }

  private void reportMissingRow(String found, RowValues missing, Violations violations) {
    String row = missing.format(scan.table());
    if (!CommittedDataReader.readAllVersions(engine, scan.table()).contains(missing)) {
      violations.add(
          "visible-row-not-removed",
          "vacuum has removed row %s of \"%s\", which snapshot %s sees"
              .formatted(row, scan.table().name(), scan.snapshot()));
    }
    reportMismatch(found, row, violations);
  }

  private void reportMismatch(String found, String expected, Violations violations) {
    isDisabled = true;
    ScanCheck.reportMismatch(
        "%s in \"%s\" under snapshot %s"
            .formatted(scan.description(), scan.table().name(), scan.snapshot()),
        found,
        expected,
        violations);
  }
}

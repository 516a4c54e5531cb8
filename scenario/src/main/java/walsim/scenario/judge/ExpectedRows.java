package walsim.scenario.judge;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.check.RowValues;
import walsim.engine.type.DataTypes;
import walsim.sql.Expression;
import walsim.sql.SelectStatement;
import walsim.sql.expression.BoundExpression;
import walsim.sql.query.BoundSelect;

/** Compares the rows that one query returned with its result on given contents of its table. */
final class ExpectedRows {
  private static final int MAX_ROWS_IN_MESSAGE = 6;

  final TableRead read;

  /** The table whose rows the query must return: for a subscriber's query, the publisher's. */
  final ModelTable source;

  private final ModelEvaluator evaluator;
  private final BoundSelect select;

  /** {@link #select} without LIMIT and OFFSET. */
  private final BoundSelect unlimitedSelect;

  private final boolean hasUniqueOrder;
  private final List<List<@Nullable String>> actualRows;

  /** Throws {@link UnmodelledSqlException} if the query's result is not determined by its table. */
  ExpectedRows(TableRead read, ModelTable source) {
    this.read = read;
    this.source = source;
    evaluator = new ModelEvaluator(source, read.access.statement());
    select = evaluator.bindSelect(read.select);
    unlimitedSelect = removeLimit(select);
    hasUniqueOrder =
        !select.isGrouped()
            && !select.sortKeys().isEmpty()
            && select.sortKeys().getFirst().expression() instanceof BoundExpression.Variable key
            && source.getKeyColumns().equals(List.of(key.index()));
    int width = select.columns().size();
    // The model lacks added columns, which * lists last.
    boolean mayBeWider = selectsAllColumns(read.select.query());
    if (read.access.statement().mentions("string_agg")
        || !read.rows.stream()
            .allMatch(row -> row.size() == width || (mayBeWider && row.size() > width))
        || !select.columns().stream()
            .allMatch(column ->
                ModelTable.TYPES.contains(column.type())
                    || column.type().equals(DataTypes.NUMERIC))) {
      throw new UnmodelledSqlException(source);
    }
    actualRows = read.rows.stream().map(row -> row.subList(0, width)).toList();
  }

  private static BoundSelect removeLimit(BoundSelect select) {
    return new BoundSelect(
        select.source(),
        select.columns(),
        select.targets(),
        select.where(),
        select.isGrouped(),
        select.groupKeys(),
        select.aggregates(),
        select.having(),
        select.isDistinct(),
        select.sortKeys(),
        null,
        null);
  }

  private static boolean selectsAllColumns(SelectStatement query) {
    return !query.distinct()
        && query.targets().size() == 1
        && query.targets().getFirst().expression() instanceof Expression.AllColumns;
  }

  /** Returns how many rows are missing or unexpected, or 1 if only their order is wrong. */
  int countDifferences(Collection<RowVersion> contents) {
    List<List<@Nullable String>> expected = listExpected(contents);
    if (actualRows.equals(expected)) {
      return 0;
    }
    List<List<@Nullable String>> unexpected = listUnexpected(contents, expected);
    int missingCount = Math.max(0, expected.size() - (actualRows.size() - unexpected.size()));
    int surplusCount = Math.max(unexpected.size(), actualRows.size() - expected.size());
    return Math.max(missingCount + surplusCount, hasUniqueOrder ? 1 : 0);
  }

  /** Completes "the query ...". {@link #countDifferences} must not be 0 for {@code contents}. */
  String describeDifferences(Collection<RowVersion> contents) {
    List<List<@Nullable String>> expected = listExpected(contents);
    List<List<@Nullable String>> missing = subtractRows(expected, actualRows);
    List<List<@Nullable String>> unexpected = subtractRows(actualRows, expected);
    var parts = new ArrayList<String>();
    if (!missing.isEmpty()) {
      parts.add("lacks " + formatRows(missing));
    }
    if (!unexpected.isEmpty()) {
      parts.add("has the unexpected " + formatRows(unexpected));
    }
    return parts.isEmpty() ? "has its rows out of order" : String.join(" and ", parts);
  }

  /** Returns one correct result, cut off where a cursor has stopped. */
  private List<List<@Nullable String>> listExpected(Collection<RowVersion> contents) {
    List<List<@Nullable String>> rows = runQuery(select, contents);
    return read.isComplete ? rows : rows.subList(0, Math.min(rows.size(), actualRows.size()));
  }

  /** Without a unique order, a limit or a cursor may select any of the rows. */
  private List<List<@Nullable String>> listUnexpected(
      Collection<RowVersion> contents, List<List<@Nullable String>> expected) {
    return subtractRows(
        actualRows, hasUniqueOrder ? expected : runQuery(unlimitedSelect, contents));
  }

  private List<List<@Nullable String>> runQuery(
      BoundSelect query, Collection<RowVersion> contents) {
    List<RowValues> rows = contents.stream().map(row -> requireNonNull(row.newValues())).toList();
    return evaluator.runQuery(query, rows).stream()
        .map(row -> ModelTable.formatRow(query.columns(), row))
        .toList();
  }

  /** Returns {@code rows} less one occurrence of each element of {@code removed}. */
  static <T> List<T> subtractRows(List<T> rows, List<T> removed) {
    var counts = new HashMap<T, Integer>();
    removed.forEach(row -> counts.merge(row, 1, Integer::sum));
    var remaining = new ArrayList<T>();
    for (T row : rows) {
      if (counts.merge(row, -1, Integer::sum) < 0) {
        remaining.add(row);
      }
    }
    return remaining;
  }

  private static String formatRows(List<List<@Nullable String>> rows) {
    List<String> texts =
        rows.stream().limit(MAX_ROWS_IN_MESSAGE).map(RowValues::formatTexts).toList();
    return (rows.size() == 1 ? "row " : "rows ")
        + String.join(", ", texts)
        + (rows.size() > texts.size() ? " and " + (rows.size() - texts.size()) + " more" : "");
  }
}

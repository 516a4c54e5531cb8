package walsim.sql.query;

import static walsim.sql.expression.Substitutions.replaceAll;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.Datum;
import walsim.sql.ColumnDefinition;
import walsim.sql.expression.Aggregate;
import walsim.sql.expression.BoundExpression;
import walsim.sql.expression.BoundSubquery;
import walsim.sql.expression.EvaluationContext;

/**
 * A valid SELECT, which is immutable and refers to no transaction. Its expressions read rows that
 * have the table's columns, then one element at {@link #getRankIndex}, and then the result of each
 * aggregate and the value of each group key.
 *
 * @param isGrouped whether it has GROUP BY, HAVING or an aggregate
 */
public record BoundSelect(
    TableSource source,
    List<ColumnDefinition> columns,
    List<BoundExpression> targets,
    BoundExpression where,
    boolean isGrouped,
    List<BoundExpression> groupKeys,
    List<Aggregate> aggregates,
    BoundExpression having,
    boolean isDistinct,
    List<SortKey> sortKeys,
    @Nullable BoundExpression offset,
    @Nullable BoundExpression limit)
    implements BoundSubquery {
  /** Returns {@code SELECT * FROM source}. */
  static BoundSelect ofAllColumns(TableSource source) {
    var columns = new ArrayList<ColumnDefinition>();
    var targets = new ArrayList<BoundExpression>();
    for (QueryTable.Column column : source.shape().columns()) {
      targets.add(new BoundExpression.Variable(column.type(), column.collation(), targets.size()));
      columns.add(column.toDefinition());
    }
    BoundExpression all = BoundExpression.Constant.TRUE;
    return new BoundSelect(
        source, columns, targets, all, false, List.of(), List.of(), all, false, List.of(), null,
        null);
  }

  /** The element that numbers the values of a column in the order of an index. */
  int getRankIndex() {
    return source.shape().columns().size();
  }

  BoundSelect foldConstants(EvaluationContext context) {
    List<BoundExpression> foldedGroupKeys = BoundExpression.foldAll(groupKeys, context);
    Map<BoundExpression, BoundExpression> keyVariables = mapVolatileKeys(foldedGroupKeys);
    var foldedTargets = new ArrayList<BoundExpression>(targets.size());
    for (BoundExpression target : targets) {
      foldedTargets.add(replaceAll(target, keyVariables).foldConstants(context));
    }
    var foldedKeys = new ArrayList<SortKey>(sortKeys.size());
    for (SortKey key : sortKeys) {
      // A key that is a result column stays identical to it, so that it is evaluated once.
      int target = targets.indexOf(key.expression());
      foldedKeys.add(
          new SortKey(
              target >= 0
                  ? foldedTargets.get(target)
                  : replaceAll(key.expression(), keyVariables).foldConstants(context),
              key.isDescending(),
              key.sortsNullsFirst()));
    }
    var foldedAggregates = new ArrayList<Aggregate>(aggregates.size());
    for (Aggregate aggregate : aggregates) {
      foldedAggregates.add(aggregate.foldConstants(context));
    }
    return new BoundSelect(
        source,
        columns,
        foldedTargets,
        where.foldConstants(context),
        isGrouped,
        foldedGroupKeys,
        foldedAggregates,
        replaceAll(having, keyVariables).foldConstants(context),
        isDistinct,
        foldedKeys,
        offset,
        limit);
  }

  /** A group has one value of a volatile key, which later clauses read instead of computing it. */
  private Map<BoundExpression, BoundExpression> mapVolatileKeys(List<BoundExpression> foldedKeys) {
    var variables = new HashMap<BoundExpression, BoundExpression>();
    for (int i = 0; i < foldedKeys.size(); i++) {
      BoundExpression key = groupKeys.get(i);
      if (foldedKeys.get(i).isVolatile()) {
        int index = getRankIndex() + 1 + aggregates.size() + i;
        variables.put(key, new BoundExpression.Variable(key.type(), key.collation(), index));
      }
    }
    return variables;
  }

  @Override
  public List<BoundExpression> listTargets() {
    return targets;
  }

  @Override
  public List<@Nullable Datum> readValues(EvaluationContext context, int maxRowCount) {
    var queryContext = (QueryContext) context;
    var values = new ArrayList<@Nullable Datum>();
    try (RowSource rows =
        PlannedQuery.plan(this, queryContext).openRows(queryContext.getWorkMemory())) {
      while (values.size() < maxRowCount) {
        Datum[] row = rows.nextRow();
        if (row == null) {
          break;
        }
        values.add(row.length == 0 ? null : Sorter.detachValues(row)[0]);
        context.countConstant(values.getLast());
      }
    }
    return values;
  }
}

package walsim.sql.query;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.sql.expression.BoundExpression;

/** A valid INSERT, UPDATE or DELETE, which is immutable and refers to no transaction. */
public sealed interface BoundChange {
  /** Reads a row of the target table with its system columns. It is empty without RETURNING. */
  TargetList returning();

  /** Returns the values of an INSERT, or the WHERE clause and the new values. */
  List<BoundExpression> listExpressions();

  /**
   * An INSERT.
   *
   * @param rows the value of each column of the table, for each row of VALUES
   * @param source if not null, the only element of {@code rows} is evaluated on each of its rows
   */
  record Insert(
      List<List<BoundExpression>> rows, @Nullable BoundSelect source, TargetList returning)
      implements BoundChange {
    @Override
    public List<BoundExpression> listExpressions() {
      return rows.stream().flatMap(List::stream).toList();
    }
  }

  /**
   * An UPDATE or a DELETE.
   *
   * @param newValues the new value of each column of the table; null for a DELETE
   */
  record Modify(
      BoundExpression where, @Nullable List<BoundExpression> newValues, TargetList returning)
      implements BoundChange {
    @Override
    public List<BoundExpression> listExpressions() {
      return Stream.concat(Stream.of(where), Stream.ofNullable(newValues).flatMap(List::stream))
          .toList();
    }

    /** Chooses the scan of {@code table}, which has one part, for the folded WHERE clause. */
    public static AccessPath choosePath(QueryTable table, BoundExpression foldedWhere) {
      return new PathPlanner(table, table.parts().getFirst(), new ColumnConstraints(foldedWhere))
          .choosePhysicalPath()
          .path();
    }
  }
}

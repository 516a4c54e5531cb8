package walsim.scenario.judge;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.scenario.Outcome;
import walsim.sql.Sql;

/** A query on one table, with the rows that it has returned. A cursor adds rows at each FETCH. */
final class TableRead {
  final TableAccess access;
  final Sql.Select select;
  final List<List<@Nullable String>> rows = new ArrayList<>();

  /** Whether {@link #rows} is the whole result. */
  boolean isComplete;

  TableRead(TableAccess access, Sql.Select select) {
    this.access = access;
    this.select = select;
  }

  void addRows(Outcome.Result result, long requestedCount) {
    rows.addAll(result.rows());
    isComplete |= result.rows().size() < requestedCount;
  }
}

package walsim.sql.system;

import java.util.List;
import walsim.engine.recovery.ArchiverStatistics;
import walsim.sql.executor.StatementContext;
import walsim.sql.executor.VirtualTable;

/** pg_stat_archiver. Its counts begin at each start of the node. */
final class ArchiverView {
  private ArchiverView() {}

  static List<VirtualTable> listTables() {
    return List.of(
        SystemObjectFactory.createView(
            "pg_stat_archiver",
            "archived_count int8, last_archived_wal text, last_archived_time timestamptz,"
                + " failed_count int8, last_failed_wal text, last_failed_time timestamptz,"
                + " stats_reset timestamptz",
            ArchiverView::readRows));
  }

  private static List<SystemObjectFactory.Row> readRows(StatementContext context) {
    ArchiverStatistics statistics = context.node().getRecoveryControl().getArchiverStatistics();
    ArchiverStatistics.Attempts archived = statistics.archived();
    ArchiverStatistics.Attempts failed = statistics.failed();
    return List.of(
        SystemObjectFactory.Row.of(
            archived.count(),
            archived.lastFile(),
            archived.lastTime(),
            failed.count(),
            failed.lastFile(),
            failed.lastTime(),
            statistics.resetTime()));
  }
}

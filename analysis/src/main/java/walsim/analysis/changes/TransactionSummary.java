package walsim.analysis.changes;

import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.cluster.catalog.Database;
import walsim.server.output.LsnValue;
import walsim.wal.Xids;
import walsim.wal.time.TimeValue;

/**
 * One committed transaction, with its tables and counts.
 *
 * @param recoveryTarget the settings with which PostgreSQL's recovery stops just before the commit
 */
public record TransactionSummary(
    long xid,
    LsnValue commitLsn,
    TimeValue commitTime,
    String database,
    List<TableSummary> tables,
    Map<String, String> recoveryTarget) {
  /**
   * Returns null if {@code transaction} changed no selected table.
   *
   * @param timeline the value for recovery_target_timeline; null for its default, the latest
   */
  public static @Nullable TransactionSummary of(
      DecodedTransaction transaction, ZoneId zone, @Nullable Integer timeline) {
    List<TableSummary> tables = transaction.summarizeTables();
    Database database = transaction.getDatabase();
    if (database == null) {
      return null;
    }
    TransactionOutcome commit = transaction.outcome();
    var settings = new LinkedHashMap<String, String>();
    settings.put("recovery_target_xid", Xids.format(commit.xid()));
    settings.put("recovery_target_inclusive", "off");
    if (timeline != null) {
      settings.put("recovery_target_timeline", timeline.toString());
    }
    return new TransactionSummary(
        Integer.toUnsignedLong(commit.xid()),
        new LsnValue(commit.lsn()),
        new TimeValue(commit.timestamp(), zone),
        database.name(),
        tables,
        settings);
  }
}

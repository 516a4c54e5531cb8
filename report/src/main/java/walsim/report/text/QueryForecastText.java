package walsim.report.text;

import walsim.analysis.forecast.ConflictEvent;
import walsim.analysis.forecast.ForecastResult;
import walsim.analysis.forecast.QueryForecast;
import walsim.analysis.forecast.SnapshotConflictCause;
import walsim.analysis.forecast.Uncertainty;
import walsim.analysis.forecast.Verdict;
import walsim.server.output.TerminalEscaper;
import walsim.wal.Xids;

/** Formats the verdict of one query under one delay, with its cause and its remedy. */
final class QueryForecastText {
  private QueryForecastText() {}

  static String formatVerdict(QueryForecast forecast) {
    String verdict = forecast.verdict().label();
    if (forecast.verdict() == Verdict.SURVIVES) {
      return verdict;
    }
    if (forecast.share() != null) {
      long minPercent = Math.round(100 * forecast.share().atLeast());
      long maxPercent = Math.round(100 * forecast.share().atMost());
      return verdict
          + ": "
          + (minPercent == maxPercent ? "" : minPercent + " to ")
          + maxPercent
          + "% of starts are cancelled";
    }
    QueryForecast.ExecutionCounts runs = forecast.runs();
    if (runs == null) {
      return verdict;
    }
    return verdict
        + ": "
        + SummaryFormatter.formatCount(runs.cancelled())
        + (runs.maybe() > 0
            ? " to " + SummaryFormatter.formatCount(runs.cancelled() + runs.maybe())
            : "")
        + " of "
        + SummaryFormatter.formatCount(runs.all(), "run");
  }

  /** Returns an empty string for a query that survives. */
  static String formatExplanation(QueryForecast forecast) {
    if (forecast.remedy() == null) {
      return "";
    }
    var lines = new SummaryFormatter();
    QueryForecast.Conflict conflict = forecast.conflict();
    if (conflict == null) {
      lines.appendLine("  Reason", "the WAL does not cover the time in which the query runs");
      lines.appendLine("  Remedy", "check the query's start time, or provide more WAL");
    } else {
      lines.appendLine(
          "  Record",
          conflict.record()
              + " at "
              + forecast.lsn()
              + (conflict.relation() != null ? ", on " + conflict.relation() : ""));
      lines.appendLine("  Reason", describeEvent(conflict.event()));
      if (conflict.delayLeft() != null) {
        lines.appendLine("  Delay", describeWait(forecast, conflict.delayLeft()));
      }
      if (forecast.doubt() != null) {
        lines.appendLine("  Uncertain", describeUncertainty(forecast.doubt()));
      }
      lines.appendLine("  Remedy", forecast.remedy());
    }
    return "\n"
        + TerminalEscaper.escapeText(forecast.query())
        + ", with a delay of "
        + forecast.delay()
        + ": "
        + formatVerdict(forecast)
        + "\n"
        + lines;
  }

  private static String describeEvent(ConflictEvent.Blocking event) {
    return switch (event) {
      case ConflictEvent.SnapshotCleanup cleanup ->
          "snapshot conflict: "
              + describeCleanup(cleanup.cause(), Xids.format(cleanup.conflict().horizon()))
              + ", whichever tables the query reads";
      case ConflictEvent.CleanupLock _ ->
          "buffer pin conflict: replay needs a cleanup lock on a page that the query may have pinned";
      case ConflictEvent.ExclusiveLock lock ->
          "lock conflict: "
              + (lock.isForTruncation() ? "vacuum" : "DDL or LOCK TABLE")
              + " (xid "
              + Xids.format(lock.xid())
              + ") took an AccessExclusiveLock"
              + (lock.isForTruncation() ? " to truncate the table" : " on the relation");
      case ConflictEvent.DatabaseDrop _ ->
          "database conflict: the query's database was dropped or moved, and replay terminates its sessions without a delay";
    };
  }

  private static String describeCleanup(SnapshotConflictCause cause, String horizonXid) {
    String removal = " up to xid " + horizonXid + ", which the query's snapshot may need";
    String visibility =
        " up to xid " + horizonXid + ", which the query's snapshot may treat as still running";
    return switch (cause) {
      case VACUUM -> "vacuum removed row versions" + removal;
      case ON_ACCESS_PRUNING -> "page pruning removed row versions" + removal;
      case PRUNING_OR_VACUUM -> "page pruning or vacuum removed row versions" + removal;
      case INDEX_TUPLE_DELETION ->
          "the primary removed the index entries of dead row versions" + removal;
      case INDEX_PAGE_REUSE ->
          "the primary reused an index page that was deleted at xid "
              + horizonXid
              + ", which the query's snapshot may predate";
      case FREEZE -> "vacuum froze row versions" + visibility;
      case ALL_VISIBLE ->
          "the primary marked a page all-visible in the visibility map, for transactions"
              + visibility;
      case COMBINED_CLEANUP ->
          "the primary removed, froze or marked all-visible the row versions of transactions"
              + visibility;
    };
  }

  private static String describeWait(
      QueryForecast forecast, ForecastResult.DurationBounds delayLeft) {
    String wait =
        DurationText.formatBounds(delayLeft)
            + " (max_standby_streaming_delay = "
            + forecast.delay()
            + ")";
    return forecast.verdict() == Verdict.CANCELLED
        ? "Replay waited " + wait + ", then cancelled the query"
        : "Replay waits " + wait + ", then cancels the query if it still conflicts";
  }

  private static String describeUncertainty(Uncertainty uncertainty) {
    String pins = "the WAL does not show which pages a query pins";
    String tables = "--queries does not list the query's tables";
    return switch (uncertainty) {
      case PINS_UNKNOWN -> pins;
      case PINS_AND_TABLES_UNKNOWN -> pins + ", and " + tables;
      case PINS_AND_RELATION_UNKNOWN -> pins + ", and --names has no relation for this file";
      case TABLES_UNKNOWN -> tables;
      case RELATION_USE_UNKNOWN ->
          "the relation is a partition, a TOAST table or not in --names; add it to the query's tables if the query reads it";
      case EARLIER_PIN_WAIT ->
          "an earlier wait for a buffer pin may delay the replay of this record";
      case REPLAY_TIME_IMPRECISE ->
          "the replay time of this record is uncertain by more than 2 s: there is no commit timestamp near its LSN, or other queries delay replay";
      case QUERY_TIME_TOO_CLOSE ->
          "the query starts or ends too close to the conflict for the WAL's timestamps to give their order";
    };
  }
}

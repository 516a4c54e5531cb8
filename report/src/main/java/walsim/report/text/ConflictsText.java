package walsim.report.text;

import java.math.RoundingMode;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import walsim.analysis.WalExtent;
import walsim.analysis.forecast.ForecastResult;
import walsim.analysis.forecast.QueryForecast;
import walsim.server.output.LsnValue;
import walsim.server.output.TerminalEscaper;

/** Formats the result of {@code walsim conflicts}. */
public final class ConflictsText {
  private static final int MAX_LISTED_TOTALS = 25;

  private final ForecastResult result;
  private final StringBuilder text = new StringBuilder();

  private ConflictsText(ForecastResult result) {
    this.result = result;
  }

  public static String format(ForecastResult result) {
    return new ConflictsText(result).formatSections();
  }

  private String formatSections() {
    text.append(formatWalRange(result.fromLsn(), result.endLsn(), result.recorded(), result.wal()));
    if (result.hazards().isEmpty()) {
      text.append("\nNo record in this WAL can cancel a query.\n");
    } else {
      appendEventTotals();
      appendSafeDurations();
    }
    if (!result.slotInvalidations().isEmpty()) {
      appendSlotInvalidations();
    }
    if (!result.forecasts().isEmpty()) {
      appendVerdicts();
      appendLockWaits();
      appendReplayLags();
      result
          .forecasts()
          .forEach(forecast -> text.append(QueryForecastText.formatExplanation(forecast)));
    }
    for (String note : result.notes()) {
      text.append('\n').append(TerminalEscaper.escapeText(note)).append('\n');
    }
    return text.toString();
  }

  static String formatWalRange(
      LsnValue fromLsn,
      LsnValue endLsn,
      ForecastResult.@Nullable TimeBounds times,
      WalExtent extent) {
    return "WAL from "
        + fromLsn
        + " to "
        + endLsn
        + (times == null ? "" : ", written from " + times.earliest() + " to " + times.latest())
        + "\n"
        + WalExtentText.format(extent);
  }

  private void appendEventTotals() {
    List<ForecastResult.EventTotal> totals = result.hazards();

    var table =
        new TextTable(
            "Database", "Table", "Conflict source", "Records", "First LSN", "Longest lock");
    for (ForecastResult.EventTotal total :
        totals.subList(0, Math.min(totals.size(), MAX_LISTED_TOTALS))) {
      table.addRow(
          total.database(),
          Objects.requireNonNullElse(total.table(), ""),
          describeKind(total.kind()),
          SummaryFormatter.formatCount(total.count()),
          total.firstLsn().toString(),
          total.longestHeld() != null ? DurationText.formatBounds(total.longestHeld()) : "");
    }
    text.append('\n').append(table);
    if (totals.size() > MAX_LISTED_TOTALS) {
      text.append(
          "and "
              + SummaryFormatter.formatCount(totals.size() - MAX_LISTED_TOTALS)
              + " more that are less harmful; --json lists them all\n");
    }
  }

  private static String describeKind(ForecastResult.EventKind kind) {
    return switch (kind) {
      case SNAPSHOT_CLEANUP -> "row cleanup";
      case CLEANUP_LOCK -> "cleanup lock";
      case VACUUM_TRUNCATION -> "vacuum truncation";
      case DDL_LOCK -> "DDL lock";
      case DATABASE_DROP -> "database drop";
    };
  }

  private void appendSafeDurations() {
    var table =
        new TextTable(
            "Database",
            "Delay",
            "Longest safe query",
            "Without lock conflicts",
            "Without lock or pin conflicts");
    for (ForecastResult.SafeDuration safe : result.safe()) {
      table.addRow(
          safe.database(),
          safe.delay(),
          formatSafeMillis(safe.longestSafeMillis()),
          formatSafeMillis(safe.withoutLocksMillis()),
          formatSafeMillis(safe.withoutLocksOrPinsMillis()));
    }
    text.append('\n').append(table);
  }

  private static String formatSafeMillis(@Nullable Long millis) {
    return millis == null ? "unlimited" : DurationText.formatMillis(millis, RoundingMode.DOWN);
  }

  private void appendSlotInvalidations() {
    var table =
        new TextTable(
            "Database", "Logical slots that are invalidated", "By", "Records", "First LSN");
    for (ForecastResult.SlotInvalidation slots : result.slotInvalidations()) {
      table.addRow(
          slots.database(),
          "catalog_xmin up to " + slots.catalogXmin(),
          "cleanup of " + slots.table() + " at " + slots.lsn(),
          SummaryFormatter.formatCount(slots.count()),
          slots.firstLsn().toString());
    }
    text.append('\n').append(table);
  }

  private void appendLockWaits() {
    var table =
        new TextTable("Query", "Delay", "Wait behind a replayed lock", "Relation", "Lock's LSN");
    boolean hasWait = false;
    for (QueryForecast forecast : result.forecasts()) {
      QueryForecast.QueuedWait wait = forecast.lockWait();
      if (wait != null) {
        hasWait = true;
        table.addRow(
            forecast.query(),
            forecast.delay(),
            DurationText.formatBounds(wait.duration()),
            wait.relation(),
            wait.lsn().toString());
      }
    }
    text.append(hasWait ? "\n" + table : "");
  }

  private void appendVerdicts() {
    var table =
        new TextTable(
            "Query", "Delay", "Verdict", result.feedback() ? "" : "With hot_standby_feedback = on");
    for (QueryForecast forecast : result.forecasts()) {
      table.addRow(
          forecast.query(),
          forecast.delay(),
          QueryForecastText.formatVerdict(forecast),
          result.feedback() ? "" : forecast.whatIfFeedback().label());
    }
    text.append('\n').append(table);
  }

  private void appendReplayLags() {
    var table = new TextTable("Delay", "Longest replay lag");
    for (ForecastResult.DelayOutcome outcome : result.delays()) {
      table.addRow(
          outcome.delay(), DurationText.formatBounds(Objects.requireNonNull(outcome.lag())));
    }
    text.append('\n').append(table);
  }
}

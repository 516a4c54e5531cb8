package walsim.report.text;

import static walsim.report.text.SummaryFormatter.formatCount;
import static walsim.report.text.SummaryFormatter.formatPosition;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import walsim.analysis.divergence.DivergenceResult;
import walsim.analysis.divergence.DivergenceResult.LostTable;
import walsim.analysis.divergence.DivergenceResult.LostTransaction;
import walsim.analysis.divergence.DivergenceResult.Outcome;
import walsim.analysis.divergence.DivergenceResult.PreparedTransaction;
import walsim.analysis.divergence.TableTotal;
import walsim.sql.QuotedNames;
import walsim.sql.Quoting;

/** The text of {@code walsim divergence}. */
public final class DivergenceText {
  private DivergenceText() {}

  /** Lists each lost transaction, and then the summary. */
  public static String format(DivergenceResult result) {
    if (result.lost().isEmpty()) {
      return formatSummary(result);
    }
    var table = new TextTable("Xid", "Outcome", "Time", "LSN", "Database", "Changes");
    for (LostTransaction transaction : result.lost()) {
      table.addRow(
          Long.toString(transaction.xid()),
          describeOutcome(transaction),
          transaction.time().toString(),
          transaction.lsn().toString(),
          Objects.requireNonNullElse(transaction.database(), ""),
          String.join("; ", describeChanges(transaction)));
    }
    return table + "\n" + formatSummary(result);
  }

  public static String formatSummary(DivergenceResult result) {
    var summary = new SummaryFormatter();
    summary.appendLine(
        "Fork",
        formatPosition(result.forkLsn(), result.forkTime())
            + ", between timelines "
            + result.oldTimeline()
            + " and "
            + result.newTimeline());
    if (result.promotionTime() != null) {
      summary.appendLine("Promotion", result.promotionTime().formatToSecond());
    }
    summary.appendLine(
        "Old WAL", "ends at " + formatPosition(result.oldEndLsn(), result.oldEndTime()));
    if (!result.complete()) {
      summary.appendLine(
          "",
          "this is an archive or a backup, so later commits may be lost too: check the old primary's pg_wal");
    }
    summary.appendLine("Lost", describeLoss(result));
    var totals = new ArrayList<String>();
    for (TableTotal total : TableTotal.sumCommitted(result.lost())) {
      totals.add(QuotedNames.formatName(total.database()) + "." + describeTable(total.changes()));
    }
    if (!totals.isEmpty()) {
      summary.appendFirstLines("Tables", totals);
    }
    appendUnknownReasons(result, summary);
    if (!result.preparedToFinish().isEmpty()) {
      summary.appendAllLines(
          "Prepared",
          result.preparedToFinish().stream().map(DivergenceText::describePrepared).toList());
    }
    summary.appendAllLines("pg_rewind", describeRewind(result));
    summary.appendAllLines("Script", describeScript(result));
    return summary.toString();
  }

  /** Such as {@code 12 commits and 1 prepared transaction}. */
  public static String describeLoss(DivergenceResult result) {
    long commitCount =
        result.lost().stream().filter(lost -> lost.outcome() == Outcome.COMMITTED).count();
    long prepareCount = result.lost().size() - commitCount;
    long rollbackCount =
        result.preparedToFinish().stream()
            .filter(prepared -> prepared.oldOutcome() == Outcome.ABORTED)
            .count();
    var parts = new StringJoiner(" and ").setEmptyValue("nothing");
    addCount(parts, commitCount, formatCount(commitCount, "commit"));
    addCount(parts, prepareCount, formatCount(prepareCount, "prepared transaction"));
    addCount(parts, rollbackCount, formatCount(rollbackCount) + " ROLLBACK PREPARED");
    return (result.complete() ? "" : "at least ") + parts;
  }

  public static String describeOutcome(LostTransaction transaction) {
    return transaction.outcome().label()
        + (transaction.gid() == null ? "" : " " + Quoting.quoteLiteral(transaction.gid()));
  }

  /** Returns one line for each table and each schema change. */
  public static List<String> describeChanges(LostTransaction transaction) {
    if (transaction.tables() == null) {
      return List.of("unknown");
    }
    var lines = new ArrayList<String>();
    transaction.tables().forEach(table -> lines.add(describeTable(table)));
    lines.addAll(transaction.schemaChanges());
    return lines.isEmpty() ? List.of("no rows of user tables") : lines;
  }

  private static String describeTable(LostTable table) {
    var counts = new StringJoiner(", ", table.table() + ": ", "");
    addCount(counts, table.inserts(), formatCount(table.inserts()) + " inserted");
    addCount(counts, table.updates(), formatCount(table.updates()) + " updated");
    addCount(counts, table.deletes(), formatCount(table.deletes()) + " deleted");
    if (table.truncated() || table.dropped()) {
      counts.add(
          (table.dropped() ? "dropped" : "truncated")
              + (table.removedRows() == null
                  ? ""
                  : " with " + formatCount(table.removedRows(), "row")));
    }
    return counts.toString();
  }

  private static void addCount(StringJoiner parts, long count, String text) {
    if (count > 0) {
      parts.add(text);
    }
  }

  private static void appendUnknownReasons(DivergenceResult result, SummaryFormatter summary) {
    var reasons = new LinkedHashSet<String>();
    long unknownCount = 0;
    for (LostTransaction transaction : result.lost()) {
      if (transaction.unknownReason() != null) {
        reasons.add(transaction.unknownReason());
        unknownCount++;
      }
    }
    if (unknownCount > 0) {
      summary.appendLine(
          "Unknown", "the changes of " + formatCount(unknownCount, "transaction") + ":");
      summary.appendFirstLines("", List.copyOf(reasons));
    }
  }

  /** Says what each primary did with a prepared transaction, and the remedy. */
  public static String describePrepared(PreparedTransaction transaction) {
    boolean isCommit = transaction.oldOutcome() == Outcome.COMMITTED;
    String name =
        transaction.gid() == null
            ? "<gid in pg_prepared_xacts>"
            : Quoting.quoteLiteral(transaction.gid());
    String command = (isCommit ? "COMMIT" : "ROLLBACK") + " PREPARED " + name;
    return "xid "
        + transaction.xid()
        + (isCommit ? " was committed" : " was rolled back")
        + " on the old primary"
        + switch (transaction.newOutcome()) {
          case PREPARED -> " only: run " + command + " on the new one";
          case UNKNOWN -> ": run " + command + " on the new one if it is still prepared there";
          case ABORTED -> ", but rolled back on the new one: its changes must be repeated";
          case COMMITTED -> ", but committed on the new one: its changes must be undone";
        };
  }

  private static List<String> describeRewind(DivergenceResult result) {
    if (!result.rewindNeeded()) {
      return List.of("not needed: the old primary can follow the new one as a standby");
    }
    DivergenceResult.Rewind rewind = result.rewind();
    var lines = new ArrayList<String>();
    lines.add(
        rewind.hasWal()
            ? "needed, and the old WAL reaches back to its checkpoint at " + rewind.checkpointLsn()
            : "needed, but the old WAL lacks the checkpoint before the fork: use its option"
                + " --restore-target-wal, or take a new base backup");
    if (Boolean.FALSE.equals(rewind.logsHintBits())) {
      lines.add(
          "it will refuse, since the old primary has neither data checksums nor wal_log_hints:"
              + " take a new base backup");
    } else if (result.hasLostWork()) {
      lines.add("it discards the lost changes, so write the script or copy the old primary first");
    }
    return List.copyOf(lines);
  }

  private static List<String> describeScript(DivergenceResult result) {
    DivergenceResult.Script script = result.script();
    if (script == null) {
      return result.hasLostWork()
          ? List.of("add --sql FILE to write the lost changes as a script for the new primary")
          : List.of();
    }
    var lines = new ArrayList<String>();
    lines.add(
        script.file()
            + " repeats "
            + formatCount(script.rowCount(), "row change")
            + ": review it, and run it with psql on the new primary");
    if (script.conflictCount() > 0) {
      lines.add(
          formatCount(script.conflictCount(), "row change")
              + " marked CONFLICT and skipped, since the new primary changed the same or related rows");
    }
    if (script.omittedCount() > 0) {
      lines.add(
          formatCount(script.omittedCount(), "change")
              + " marked NOT REPEATED, such as DDL: add the statements that you need in place of those comments");
    }
    if (script.uncheckedReason() != null) {
      lines.add("it finds some conflicts only when it runs, because " + script.uncheckedReason());
    }
    return List.copyOf(lines);
  }
}

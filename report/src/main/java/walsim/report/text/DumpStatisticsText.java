package walsim.report.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import walsim.analysis.dump.DumpStatistics;
import walsim.analysis.dump.RecordGroup;

/** Formats the result of {@code walsim dump --stats}. */
public final class DumpStatisticsText {
  private static final String ROW_FORMAT = "%-36s %14s %16s %16s\n";

  private DumpStatisticsText() {}

  public static String format(DumpStatistics statistics) {
    DumpStatistics.Groups grouped = statistics.grouped();
    var summary = new SummaryFormatter();
    if (grouped != null && grouped.omittedGroups() > 0) {
      summary.appendLine(
          "Omitted",
          SummaryFormatter.formatCount(grouped.omittedGroups(), "smaller " + grouped.by().label())
              + ", summed in one row; --top N shows more");
    }
    if (statistics.startLsn() != null) {
      summary.appendLine("Starts at", statistics.startLsn().toString());
    }
    WalExtentText.appendTo(summary, statistics.wal());
    WalExtentText.appendTimeRange(summary, statistics.firstTime(), statistics.endTime());
    return (grouped == null ? formatKinds(statistics) : formatGroups(grouped)) + "\n" + summary;
  }

  private static String formatKinds(DumpStatistics statistics) {
    var text = new StringBuilder(ROW_FORMAT.formatted("Type", "N", "Record size", "FPI size"));
    long totalCount = 0;
    long totalRecordBytes = 0;
    long totalImageBytes = 0;
    for (Map.Entry<String, Long> kind : statistics.records().entrySet()) {
      long recordBytes = statistics.recordBytes().getOrDefault(kind.getKey(), 0L);
      long imageBytes = statistics.imageBytes().getOrDefault(kind.getKey(), 0L);
      text.append(ROW_FORMAT.formatted(kind.getKey(), kind.getValue(), recordBytes, imageBytes));
      totalCount += kind.getValue();
      totalRecordBytes += recordBytes;
      totalImageBytes += imageBytes;
    }
    return text + ROW_FORMAT.formatted("Total", totalCount, totalRecordBytes, totalImageBytes);
  }

  private static String formatGroups(DumpStatistics.Groups grouped) {
    List<String> labels =
        switch (grouped.by()) {
          case RELATION -> List.of("Relation", "Belongs to");
          case TRANSACTION -> List.of("Transaction", "Outcome", "At", "Mostly for");
          case MINUTE -> List.of("Minute", "First LSN");
        };
    var headings = new ArrayList<>(labels);
    headings.addAll(1, List.of("N", "Record size", "FPI size", "FPI share", "Of all WAL"));
    var table = new TextTable(headings.toArray(String[]::new)).alignRight(1, 5);
    RecordGroup total = RecordGroup.sum("Total", grouped.groups());
    for (RecordGroup group : grouped.groups()) {
      addGroupRow(table, group, total);
    }
    addGroupRow(table, total, total);
    return table.toString();
  }

  private static void addGroupRow(TextTable table, RecordGroup group, RecordGroup total) {
    var cells =
        new ArrayList<>(
            List.of(
                group.name(),
                Long.toString(group.records()),
                Long.toString(group.recordBytes()),
                Long.toString(group.imageBytes()),
                SummaryFormatter.formatPercent(group.imageBytes(), group.getTotalBytes()),
                SummaryFormatter.formatPercent(group.getTotalBytes(), total.getTotalBytes())));
    cells.addAll(listDetailCells(group.name(), group.details()));
    table.addRow(cells.toArray(String[]::new));
  }

  private static List<String> listDetailCells(String name, RecordGroup.@Nullable Details details) {
    return switch (details) {
      case null -> List.of();
      case RecordGroup.RelationDetails relation ->
          relation.table().equals(name) ? List.of() : List.of(relation.table());
      case RecordGroup.TransactionDetails transaction ->
          List.of(
              transaction.outcome(),
              transaction.time() == null ? "" : transaction.time().formatToSecond(),
              Objects.requireNonNullElse(transaction.table(), ""));
      case RecordGroup.MinuteDetails minute -> List.of(minute.firstLsn().toString());
    };
  }
}

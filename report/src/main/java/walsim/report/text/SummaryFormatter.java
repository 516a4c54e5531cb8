package walsim.report.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import walsim.analysis.names.RelationName;
import walsim.check.ScanSummary;
import walsim.check.Violations.Violation;
import walsim.server.output.LsnValue;
import walsim.server.output.TerminalEscaper;
import walsim.server.status.LockStatus;
import walsim.server.status.PreparedStatus;
import walsim.wal.time.TimeValue;

/** Builds a text summary in which each line has a label and a value. */
public final class SummaryFormatter {
  private static final int LABEL_WIDTH = 12;
  private static final int MAX_LISTED_VALUES = 10;

  private final StringBuilder text = new StringBuilder();

  /**
   * Formats {@code number} with thousands separators. A NumberFormat would add 20 ms to a command's
   * start.
   */
  public static String formatCount(long number) {
    var digits = new StringBuilder(Long.toString(number));
    for (int at = digits.length() - 3; at > 0; at -= 3) {
      digits.insert(at, ',');
    }
    return digits.toString();
  }

  public static String formatCount(long number, String noun) {
    return formatCount(number) + " " + noun + (number == 1 ? "" : "s");
  }

  /** Such as {@code 12.5%}. */
  public static String formatPercent(long part, long total) {
    long tenths = Math.round(1000.0 * part / Math.max(1, total));
    return tenths / 10 + "." + tenths % 10 + "%";
  }

  /** Such as {@code 0/40000D8 (2027-01-07 21:04:36 UTC)}. */
  public static String formatPosition(LsnValue lsn, @Nullable TimeValue time) {
    return time == null ? lsn.toString() : lsn + " (" + time.formatToSecond() + ")";
  }

  static String describeLock(LockStatus lock, @Nullable String relationName) {
    return lock.mode()
        + " on "
        + describeRelation(lock.database(), lock.relation(), relationName)
        + ", xid "
        + lock.xid();
  }

  static String describeRelation(long databaseOid, long oid, @Nullable String name) {
    return name != null ? name : RelationName.describeOids((int) databaseOid, (int) oid);
  }

  public SummaryFormatter appendLine(String label, String value) {
    text.append(label)
        .append(" ".repeat(Math.max(1, LABEL_WIDTH - label.length())))
        .append(TerminalEscaper.escapeText(value))
        .append('\n');
    return this;
  }

  /** Appends one line for each value, with {@code label} on the first. */
  public void appendAllLines(String label, List<String> values) {
    for (int i = 0; i < values.size(); i++) {
      appendLine(i == 0 ? label : "", values.get(i));
    }
  }

  /** Appends the first ten values and the number of the others, or "none". */
  public SummaryFormatter appendFirstLines(String label, List<String> values) {
    appendAllLines(label, values.subList(0, Math.min(MAX_LISTED_VALUES, values.size())));
    if (values.size() > MAX_LISTED_VALUES) {
      appendLine(
          "",
          "and " + formatCount(values.size() - MAX_LISTED_VALUES) + " more; --json lists them all");
    }
    return values.isEmpty() ? appendLine(label, "none") : this;
  }

  public SummaryFormatter appendLocks(List<LockStatus> locks) {
    var values = new ArrayList<String>();
    for (LockStatus lock : locks) {
      values.add(describeLock(lock, null));
    }
    return appendFirstLines("Locks", values);
  }

  public SummaryFormatter appendPrepared(List<PreparedStatus> transactions) {
    var values = new ArrayList<String>();
    for (PreparedStatus transaction : transactions) {
      values.add("'" + transaction.gid() + "', xid " + transaction.xid());
    }
    return appendFirstLines("Prepared", values);
  }

  /** Appends nothing if no scan has ended. */
  public SummaryFormatter appendScans(ScanSummary scans) {
    var kinds = new StringJoiner(", ");
    for (Map.Entry<String, Long> conflict : scans.conflicts().entrySet()) {
      if (conflict.getValue() > 0) {
        kinds.add(formatCount(conflict.getValue()) + " " + conflict.getKey().replace('_', ' '));
      }
    }
    if (scans.backwardScans() + scans.forwardScans() + kinds.length() == 0) {
      return this;
    }
    appendLine(
        "Scans",
        formatCount(scans.backwardScans())
            + " backward and "
            + formatCount(scans.forwardScans())
            + " forward, each checked");
    return appendLine("Conflicts", kinds.setEmptyValue("none").toString());
  }

  public SummaryFormatter appendViolations(List<Violation> violations) {
    var values = new ArrayList<String>();
    for (Violation violation : violations) {
      values.add(violation.check() + ": " + violation.message());
    }
    return appendFirstLines("Violations", values);
  }

  @Override
  public String toString() {
    return text.toString();
  }
}

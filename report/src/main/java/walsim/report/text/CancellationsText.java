package walsim.report.text;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import walsim.analysis.cancellation.Cancellation;
import walsim.analysis.cancellation.CancellationKind;
import walsim.analysis.cancellation.ExplanationResult;
import walsim.server.output.TerminalEscaper;

/** Formats the result of {@code walsim conflicts --log}. It ends with the recommendation. */
public final class CancellationsText {
  private static final int MAX_LISTED_CANCELLATIONS = 30;
  private static final int MAX_LISTED_CAUSES = 25;
  private static final int MAX_LISTED_CANDIDATES = 5;
  private static final int MAX_STATEMENT_LENGTH = 200;

  private final ExplanationResult result;
  private final StringBuilder text = new StringBuilder();

  private CancellationsText(ExplanationResult result) {
    this.result = result;
  }

  public static String format(ExplanationResult result) {
    return new CancellationsText(result).formatSections();
  }

  /** Returns the outcome in a few words, such as {@code 5 of 6 cancellations explained}. */
  public static String summarize(ExplanationResult result) {
    return result.cancellations().isEmpty()
        ? "the log has no recovery conflict" + (result.skippedCount() > 0 ? " in this range" : "")
        : SummaryFormatter.formatCount(result.countExplained())
            + " of "
            + SummaryFormatter.formatCount(result.cancellations().size(), "cancellation")
            + " explained";
  }

  private String formatSections() {
    text.append(
        ConflictsText.formatWalRange(
            result.fromLsn(), result.endLsn(), result.recorded(), result.wal()));
    text.append(
        new SummaryFormatter()
            .appendLine(
                "Log",
                summarize(result)
                    + (result.skippedCount() > 0
                        ? "; "
                            + SummaryFormatter.formatCount(result.skippedCount())
                            + " outside the range skipped"
                        : "")));
    if (result.cancellations().isEmpty()) {
      return text.toString();
    }
    appendCancellations();
    if (result.cancellations().size() > 1) {
      appendCauses();
    }
    for (String note : result.notes()) {
      text.append('\n').append(TerminalEscaper.escapeText(note)).append('\n');
    }
    appendRecommendation();
    return text.toString();
  }

  /** A long log is shown as the first cancellation of each cause. */
  private void appendCancellations() {
    List<Cancellation> listed = result.cancellations();
    if (listed.size() > MAX_LISTED_CANCELLATIONS) {
      listed = groupByCause().stream().limit(MAX_LISTED_CANCELLATIONS).map(List::getFirst).toList();
      text.append(
          "\nThe first cancellation of each frequent cause follows; --json lists them all.\n");
    }
    listed.forEach(this::appendCancellation);
  }

  private void appendCancellation(Cancellation cancellation) {
    text.append('\n').append(TerminalEscaper.escapeText(formatHeading(cancellation))).append('\n');
    var lines = new SummaryFormatter();
    if (cancellation.statement() != null) {
      lines.appendLine("  Statement", abbreviate(cancellation.statement()));
    }
    Cancellation.Candidate cause = cancellation.findCause();
    if (cause != null) {
      lines.appendLine("  Cause", describeOperation(cancellation.kind(), cause));
      lines.appendLine("  Record", describeRecords(cause));
    }
    if (cancellation.note() != null) {
      boolean isExplained = cancellation.status() == Cancellation.Status.EXPLAINED;
      lines.appendLine(
          isExplained ? "  Note" : "  Uncertain",
          (isExplained ? "" : cancellation.status().label() + ": ") + cancellation.note());
    }
    List<Cancellation.Candidate> others =
        cancellation.candidates().subList(cause == null ? 0 : 1, cancellation.candidates().size());
    var descriptions = new ArrayList<String>();
    for (Cancellation.Candidate other :
        others.subList(0, Math.min(others.size(), MAX_LISTED_CANDIDATES))) {
      descriptions.add(describeCandidate(other));
    }
    if (others.size() > MAX_LISTED_CANDIDATES) {
      descriptions.add("and more; --json lists up to 20");
    }
    lines.appendAllLines("  Possible", descriptions);
    text.append(lines.appendLine("  Remedy", cancellation.remedy()));
  }

  private static String formatHeading(Cancellation cancellation) {
    String subject =
        switch (cancellation.outcome()) {
          case CANCELLED -> "statement cancelled";
          case TERMINATED -> "session terminated";
          case INVALIDATED -> "slot \"" + cancellation.slot() + "\" invalidated";
        };
    var session = new ArrayList<String>();
    if (cancellation.pid() != null) {
      session.add("pid " + cancellation.pid());
    }
    if (cancellation.user() != null) {
      session.add("user " + cancellation.user());
    }
    if (cancellation.database() != null) {
      session.add("database " + cancellation.database());
    }
    return cancellation.time()
        + "  "
        + cancellation.kind().label()
        + " conflict: "
        + subject
        + (session.isEmpty() ? "" : " (" + String.join(", ", session) + ")");
  }

  private static String abbreviate(String statement) {
    String line = statement.replaceAll("\\s+", " ");
    return line.codePointCount(0, line.length()) <= MAX_STATEMENT_LENGTH
        ? line
        : line.substring(0, line.offsetByCodePoints(0, MAX_STATEMENT_LENGTH)) + "...";
  }

  private static String describeOperation(CancellationKind kind, Cancellation.Candidate cause) {
    String effect =
        switch (kind) {
          case SNAPSHOT ->
              ": it cleaned up row versions up to xid "
                  + cause.xid()
                  + ", which the query's snapshot may need, whichever tables the query reads";
          case LOCK ->
              ": xid "
                  + cause.xid()
                  + " took an AccessExclusiveLock, and the query held a lock on that relation";
          case PIN -> ": replay needed a cleanup lock on a page that the query had pinned";
          case DEADLOCK ->
              ": replay waited for the query, while the query waited for a lock that replay holds";
          case TABLESPACE ->
              ": it held temporary files of the standby, so replay cancelled every running query";
          case DATABASE -> ": replay terminates the database's sessions without a delay";
          case SLOT ->
              cause.xid() == null
                  ? ": logical decoding on a standby needs that level"
                  : ": it cleaned up catalog rows up to xid "
                      + cause.xid()
                      + ", which the slot may need";
          case UNKNOWN -> "";
        };
    return describeSubject(cause) + effect;
  }

  private static String describeSubject(Cancellation.Candidate candidate) {
    if (candidate.relation() == null) {
      return candidate.operation().label();
    }
    boolean isPart = candidate.table() != null && !candidate.relation().equals(candidate.table());
    return candidate.operation().label()
        + " on "
        + candidate.relation()
        + (isPart ? " of " + candidate.table() : "");
  }

  private static String describeCandidate(Cancellation.Candidate candidate) {
    return describeSubject(candidate)
        + " in database "
        + candidate.database()
        + ", "
        + describeRecords(candidate);
  }

  private static String describeRecords(Cancellation.Candidate candidate) {
    return candidate.record()
        + " at "
        + candidate.lsn()
        + (candidate.recordCount() > 1
            ? ", or a later one of "
                + SummaryFormatter.formatCount(candidate.recordCount())
                + " up to "
                + candidate.lastLsn()
            : "");
  }

  private static List<String> describeCause(Cancellation cancellation) {
    return List.of(
        cancellation.kind().label(),
        requireNonNullElse(cancellation.database(), ""),
        requireNonNullElse(cancellation.table(), ""),
        cancellation.operation() == null ? "" : cancellation.operation().label(),
        cancellation.status().label());
  }

  /** Returns the largest group first. */
  private List<List<Cancellation>> groupByCause() {
    var groups = new LinkedHashMap<List<String>, List<Cancellation>>();
    for (Cancellation cancellation : result.cancellations()) {
      groups.computeIfAbsent(describeCause(cancellation), _ -> new ArrayList<>()).add(cancellation);
    }
    return groups.values().stream()
        .sorted(Comparator.comparingInt(group -> -group.size()))
        .toList();
  }

  private void appendCauses() {
    var table = new TextTable("Count", "Kind", "Database", "Table", "Cause", "Status");
    List<List<Cancellation>> groups = groupByCause();
    for (List<Cancellation> group : groups.subList(0, Math.min(groups.size(), MAX_LISTED_CAUSES))) {
      var cells = new ArrayList<>(describeCause(group.getFirst()));
      cells.addFirst(SummaryFormatter.formatCount(group.size()));
      table.addRow(cells.toArray(String[]::new));
    }
    text.append('\n').append(table);
    if (groups.size() > MAX_LISTED_CAUSES) {
      text.append(
          "and "
              + SummaryFormatter.formatCount(groups.size() - MAX_LISTED_CAUSES)
              + " rarer causes\n");
    }
  }

  private void appendRecommendation() {
    ExplanationResult.Recommendation recommendation = result.recommendation();
    if (recommendation.savedCount() == 0) {
      text.append("\nRecommendation: no setting prevents these conflicts; see each remedy.\n");
      return;
    }
    var lines = new SummaryFormatter();
    lines.appendAllLines("  Standby", formatSettings(recommendation));
    lines.appendAllLines("  Primary", formatStatements(recommendation));
    lines.appendAllLines("  Cost", recommendation.costs());
    text.append('\n').append(formatRecommendationHeading(result)).append('\n').append(lines);
  }

  public static String formatRecommendationHeading(ExplanationResult result) {
    return "Recommendation, which prevents "
        + SummaryFormatter.formatCount(result.recommendation().savedCount())
        + " of "
        + SummaryFormatter.formatCount(result.cancellations().size(), "cancellation");
  }

  public static List<String> formatSettings(ExplanationResult.Recommendation recommendation) {
    return recommendation.settings().entrySet().stream()
        .map(setting -> setting.getKey() + " = " + setting.getValue())
        .toList();
  }

  public static List<String> formatStatements(ExplanationResult.Recommendation recommendation) {
    return recommendation.statements().stream()
        .map(statement -> statement.sql() + "  -- in database " + statement.database())
        .toList();
  }
}

package walsim.analysis.cancellation;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.analysis.forecast.RelationNames;
import walsim.server.output.TerminalEscaper;
import walsim.sql.Quoting;
import walsim.wal.Lsn;

/**
 * Chooses the remedy of each cancellation, and combines the remedies into one recommendation. A
 * longer delay is the last choice, since it is the only one that costs replay lag.
 */
final class RemedyPlanner {
  /**
   * {@code isSaved} says whether the recommendation includes a change that prevents the conflict.
   */
  record Remedy(String text, boolean isSaved) {}

  private static final long SECOND_NANOS = 1_000_000_000;

  /** The limit of max_standby_streaming_delay is INT_MAX milliseconds. */
  private static final long MAX_DELAY_SECONDS = Integer.MAX_VALUE / 1000;

  private static final String DELAY_PARAMETER = "max_standby_streaming_delay";

  private final RelationNames names;
  private final @Nullable Long currentDelayNanos;

  /** The delay that saves a query; -1 for no limit. */
  private final long sufficientDelaySeconds;

  private final Set<ExplanationResult.Statement> statements = new LinkedHashSet<>();
  private boolean needsFeedback;
  private boolean needsDelay;
  private long savedCount;

  /** Both durations are null if they are not known. */
  RemedyPlanner(
      RelationNames names, @Nullable Long currentDelayNanos, @Nullable Long longestQueryNanos) {
    this.names = names;
    this.currentDelayNanos = currentDelayNanos;
    // A query that starts while replay waits for another gets only the rest of the delay.
    long seconds =
        longestQueryNanos == null
            ? -1
            : 2
                * Math.ceilDiv(
                    Math.max(longestQueryNanos, currentDelayNanos == null ? 0 : currentDelayNanos),
                    SECOND_NANOS);
    this.sufficientDelaySeconds = seconds > MAX_DELAY_SECONDS ? -1 : seconds;
  }

  /** {@code hadFeedback} says whether hot_standby_feedback was on at the time. */
  Remedy addCancellation(Attribution attribution, boolean hadFeedback) {
    Remedy remedy =
        switch (attribution.kind()) {
          case SNAPSHOT ->
              hadFeedback
                  ? useDelay(
                      "feedback was on but did not reach the primary in time: set primary_slot_name, so that the xmin is kept across a disconnection")
                  : useFeedback("hot_standby_feedback = on");
          case LOCK -> chooseLockRemedy(attribution.matches());
          case PIN ->
              useDelay(
                  "shorten the query or fetch its cursor without pauses (hot_standby_feedback does not prevent this)");
          case TABLESPACE ->
              useDelay(
                  "remove the tablespace from the standby's temp_tablespaces before dropping it");
          case UNKNOWN -> useDelay("set log_error_verbosity = default to log the kind of conflict");
          case DEADLOCK ->
              new Remedy(
                  "retry the transaction: no setting prevents a deadlock with replay", false);
          case DATABASE ->
              new Remedy(
                  "disconnect before the database is dropped or moved: no setting prevents this",
                  false);
          case SLOT -> chooseSlotRemedy(attribution.matches(), hadFeedback);
        };
    savedCount += remedy.isSaved ? 1 : 0;
    return remedy;
  }

  private Remedy useFeedback(String text) {
    needsFeedback = true;
    return new Remedy(text, true);
  }

  private Remedy useDelay(String firstChoice) {
    needsDelay = true;
    return new Remedy(
        firstChoice + ", or " + DELAY_PARAMETER + " = " + formatSufficientDelay(), true);
  }

  private String formatSufficientDelay() {
    return sufficientDelaySeconds < 0 ? "-1" : sufficientDelaySeconds + "s";
  }

  private Remedy chooseSlotRemedy(List<SourceMatch> matches, boolean hadFeedback) {
    if (!matches.isEmpty()
        && matches.getFirst().getSource().operation() == PrimaryOperation.WAL_LEVEL_CHANGE) {
      return new Remedy(
          "keep wal_level = logical on the primary, and create the slot again", false);
    }
    return hadFeedback
        ? new Remedy(
            "set primary_slot_name, so that the catalog_xmin is kept across a disconnection, and create the slot again",
            false)
        : useFeedback(
            "hot_standby_feedback = on with primary_slot_name, and create the slot again");
  }

  private Remedy chooseLockRemedy(List<SourceMatch> matches) {
    if (matches.isEmpty() || !matches.stream().allMatch(this::isAvoidableTruncation)) {
      return useDelay("take the lock at another time (hot_standby_feedback does not prevent this)");
    }
    for (SourceMatch match : matches) {
      statements.add(
          new ExplanationResult.Statement(
              names.getDatabaseName(match.getSource().database(), match.first().lsn),
              formatTruncationStatement(match)));
    }
    return new Remedy(
        "vacuum_truncate = off for " + (matches.size() == 1 ? "that relation" : "those relations"),
        true);
  }

  /** A catalog's storage parameters cannot be set. */
  private boolean isAvoidableTruncation(SourceMatch match) {
    RecordRun.Source source = match.getSource();
    return source.operation() == PrimaryOperation.VACUUM_TRUNCATION
        && !names.isInternalRelation(source.database(), source.object(), match.first().lsn);
  }

  /** The statement is for now, so it has the relation's latest name. */
  private String formatTruncationStatement(SourceMatch match) {
    int database = match.getSource().database();
    RelationNames.Relation relation = match.relation();
    boolean isToast = relation != null && relation.isToastTable();
    int oid = relation != null && isToast ? relation.parent() : match.getSource().object();
    String clause = " SET (" + (isToast ? "toast." : "") + "vacuum_truncate = off)";
    RelationNames.Relation table = names.findRelation(database, oid, Lsn.MAX);
    if (table != null) {
      String name =
          Quoting.quoteIdentifier(table.schema()) + "." + Quoting.quoteIdentifier(table.name());
      // A name that the terminal shows with escapes could not be copied from there.
      if (TerminalEscaper.escapeText(name).equals(name)) {
        return "ALTER TABLE " + name + clause + ";";
      }
    }
    return "DO $$BEGIN EXECUTE format('ALTER TABLE %s"
        + clause
        + "', "
        + Integer.toUnsignedString(oid)
        + "::regclass); END$$;";
  }

  ExplanationResult.Recommendation createRecommendation() {
    var settings = new LinkedHashMap<String, String>();
    var costs = new ArrayList<String>();
    Long maxLagMillis =
        currentDelayNanos == null || currentDelayNanos < 0 ? null : currentDelayNanos / 1_000_000;
    if (needsDelay) {
      maxLagMillis = sufficientDelaySeconds < 0 ? null : sufficientDelaySeconds * 1000;
      costs.add(
          sufficientDelaySeconds < 0
              ? "Replay lags for as long as a conflicting query runs, without a limit, and a promotion waits for that WAL. The log does not say how long the queries would have run: give --longest-query for a finite delay."
              : "Replay lags by up to "
                  + sufficientDelaySeconds
                  + " s at a conflict, and a promotion waits for that WAL.");
    } else if (savedCount > 0) {
      costs.add("No additional replay lag: " + DELAY_PARAMETER + " stays as it is.");
    }
    if (needsFeedback) {
      settings.put("hot_standby_feedback", "on");
      costs.add("The primary keeps dead rows for as long as a query on the standby may need them.");
    }
    if (needsDelay) {
      settings.put(DELAY_PARAMETER, formatSufficientDelay());
    }
    if (!statements.isEmpty()) {
      costs.add("Vacuum no longer returns the empty end of those tables to the file system.");
    }
    return new ExplanationResult.Recommendation(
        settings, List.copyOf(statements), savedCount, maxLagMillis, costs);
  }
}

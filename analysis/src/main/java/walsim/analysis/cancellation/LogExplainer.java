package walsim.analysis.cancellation;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.analysis.WalExtent;
import walsim.analysis.forecast.ConflictEventLog;
import walsim.analysis.forecast.Interval;
import walsim.analysis.forecast.RelationNames;
import walsim.analysis.forecast.WalClock;
import walsim.analysis.serverlog.LogOrigin;
import walsim.server.output.LsnValue;
import walsim.wal.Lsn;
import walsim.wal.Xids;
import walsim.wal.range.RecoveryTarget;
import walsim.wal.range.WalStart;
import walsim.wal.time.TimeValue;

/**
 * Combines a standby's log, the WAL's records and their names into an {@link ExplanationResult}.
 */
public final class LogExplainer {
  private static final int MAX_CANDIDATES = 20;

  private final StandbyLog log;
  private final ConflictEventLog eventLog;
  private final RelationNames names;
  private final ExplanationOptions options;
  private final List<LoggedCancellation> selected;
  private final CancellationAttributor attributor;

  /** {@code collector} must have observed the records of {@code eventLog}. */
  public LogExplainer(
      StandbyLog log,
      CandidateCollector collector,
      ConflictEventLog eventLog,
      RelationNames names,
      ExplanationOptions options) {
    this.log = log;
    this.eventLog = eventLog;
    this.names = names;
    this.options = options;
    Interval range = getSelectedRange();
    this.selected =
        log.getCancellations().stream()
            .filter(logged ->
                logged.time().upperBound() > range.lowerBound()
                    && logged.time().lowerBound() <= range.upperBound())
            .toList();
    collector.addLocks(eventLog, names);
    this.attributor =
        new CancellationAttributor(log, selected, collector, eventLog, names, options);
  }

  /** An LSN or an xid selects the time of the commits next to it. */
  private Interval getSelectedRange() {
    Interval walTimes = eventLog.clock().getTimeRange();
    long from =
        switch (options.start()) {
          case WalStart.AtTime start -> start.time().timestamp() * 1000;
          case WalStart.AtLsn start ->
              start.lsn() == Lsn.NONE || !eventLog.clock().hasTimes()
                  ? Interval.MIN_TIME
                  : walTimes.lowerBound();
        };
    if (options.target() instanceof RecoveryTarget.AtTime until) {
      return new Interval(from, until.time().timestamp() * 1000);
    }
    boolean isUnbounded =
        options.target().equals(RecoveryTarget.END_OF_WAL) || !eventLog.clock().hasTimes();
    return new Interval(from, isUnbounded ? Interval.MAX_TIME : walTimes.upperBound());
  }

  public ExplanationResult createResult(WalExtent extent) {
    List<Attribution> attributions = attributor.attributeAll();
    var planner =
        new RemedyPlanner(
            names, attributor.findStatedDelay(Interval.MAX_TIME), options.longestQueryNanos());
    var cancellations = new ArrayList<Cancellation>();
    for (int index = 0; index < selected.size(); index++) {
      LoggedCancellation logged = selected.get(index);
      Attribution attribution = attributions.get(index);
      boolean hadFeedback =
          log.findFeedback(logged.time().lowerBound()).orElse(options.hasFeedback());
      cancellations.add(
          createCancellation(
              logged, attribution, planner.addCancellation(attribution, hadFeedback)));
    }
    WalClock clock = eventLog.clock();
    return new ExplanationResult(
        attributions.stream().allMatch(Attribution::isExplained),
        new LsnValue(eventLog.firstLsn()),
        new LsnValue(eventLog.endLsn()),
        clock.hasTimes() ? clock.getTimeRange().toTimeBounds(options.zone()) : null,
        cancellations,
        log.getCancellations().size() - selected.size(),
        planner.createRecommendation(),
        collectNotes(attributions),
        extent);
  }

  private Cancellation createCancellation(
      LoggedCancellation logged, Attribution attribution, RemedyPlanner.Remedy remedy) {
    List<Cancellation.Candidate> candidates = createCandidates(attribution.matches());
    Cancellation.Candidate cause = attribution.hasCause() ? candidates.getFirst() : null;
    LogOrigin origin = logged.origin();
    String database = toNullable(origin.database());
    if (database == null
        && cause != null
        && attribution.matches().getFirst().getSource().database() != 0) {
      database = cause.database();
    }
    return new Cancellation(
        new TimeValue(logged.time().lowerBound() / 1000, options.zone()),
        attribution.kind(),
        logged.outcome(),
        attribution.status(),
        cause == null ? LsnValue.ofNullable(attribution.loggedLsn()) : cause.lsn(),
        cause == null ? findCommonTable(attribution) : cause.table(),
        cause == null ? null : cause.operation(),
        remedy.text(),
        remedy.isSaved(),
        database,
        toNullable(origin.user()),
        origin.pid().matches("\\d{1,10}") ? Long.valueOf(origin.pid()) : null,
        toNullable(logged.statement()),
        toNullable(logged.slot()),
        attribution.evidence(),
        attribution.note(),
        candidates,
        logged.location());
  }

  /** Several statements on one table leave the record ambiguous, but not the table. */
  private static @Nullable String findCommonTable(Attribution attribution) {
    List<SourceMatch> matches = attribution.matches();
    return attribution.status() == Cancellation.Status.AMBIGUOUS
            && matches.stream().map(SourceMatch::table).distinct().count() == 1
        ? matches.getFirst().table()
        : null;
  }

  private static @Nullable String toNullable(String text) {
    return text.isEmpty() ? null : text;
  }

  /** Returns one candidate for each subject; beyond the limit, the first and the latest ones. */
  private List<Cancellation.Candidate> createCandidates(List<SourceMatch> matches) {
    var matchesBySubject = new LinkedHashMap<SourceMatch.Subject, List<SourceMatch>>();
    for (SourceMatch match : matches) {
      matchesBySubject.computeIfAbsent(match.getSubject(), _ -> new ArrayList<>()).add(match);
    }
    var groups = new ArrayList<>(matchesBySubject.values());
    if (groups.size() > MAX_CANDIDATES) {
      groups.subList(1, groups.size() - MAX_CANDIDATES + 1).clear();
    }
    return groups.stream().map(this::createCandidate).toList();
  }

  private Cancellation.Candidate createCandidate(List<SourceMatch> matches) {
    SourceMatch first = matches.getFirst();
    RecordRun run = first.first();
    long lastLsn = run.lsn;
    long recordCount = 0;
    PrimaryOperation operation = run.source.operation();
    boolean hasOneRelation = true;
    for (SourceMatch match : matches) {
      lastLsn = Math.max(lastLsn, match.last().lastLsn);
      operation = operation.generalize(match.getSource().operation());
      hasOneRelation &= match.getSource().object() == run.source.object();
      recordCount += match.getSource().kind() == run.source.kind() ? match.countRecords() : 0;
    }
    String relation =
        first.relation() == null || !hasOneRelation
            ? first.table()
            : first.relation().getQualifiedName();
    if (run.source.kind() == CancellationKind.TABLESPACE) {
      relation = "tablespace " + Integer.toUnsignedString(run.source.object());
    }
    Interval writeTime = eventLog.clock().getWriteTime(run.lsn);
    return new Cancellation.Candidate(
        new LsnValue(run.lsn),
        run.record,
        names.getDatabaseName(run.source.database(), run.lsn),
        first.table(),
        relation,
        operation,
        run.xid == Xids.NONE ? null : Integer.toUnsignedLong(run.xid),
        writeTime.toTimeBounds(options.zone()),
        recordCount,
        new LsnValue(lastLsn),
        writeTime);
  }

  private List<String> collectNotes(List<Attribution> attributions) {
    var notes = new ArrayList<String>();
    Interval inferred = attributor.getInferredDelay();
    if (inferred != null) {
      notes.add(
          "The times suggest a max_standby_streaming_delay of "
              + inferred.lowerBound() / 1_000_000
              + " to "
              + Math.ceilDiv(inferred.upperBound(), 1_000_000)
              + " ms. If it differs, give --delay.");
    }
    boolean hasDoubt =
        attributions.stream()
            .anyMatch(attribution ->
                attribution.status() == Cancellation.Status.AMBIGUOUS
                    || attribution.status() == Cancellation.Status.PROBABLE);
    if (hasDoubt) {
      notes.add(
          "With log_recovery_conflict_waits = on, the standby logs the record of each wait that is"
              + " longer than deadlock_timeout."
              + (attributor.findStatedDelay(Interval.MIN_TIME) == null
                  ? " Without that, --delay narrows the records that fit."
                  : ""));
    }
    if (names.isEmpty() && !attributions.isEmpty()) {
      notes.add(
          "With --base or --names, tables have names, and each statement narrows the records that fit.");
    }
    return notes;
  }
}

package walsim.analysis.cancellation;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.analysis.forecast.ConflictEventLog;
import walsim.analysis.forecast.Interval;
import walsim.analysis.forecast.RelationNames;
import walsim.standby.StandbyDelayTimer;
import walsim.wal.Lsn;

/**
 * Attributes one cancellation whose record the log does not name. Replay cancels at the receipt
 * time of its WAL plus the delay, so the record was written at most the delay before. It was
 * written the full delay before unless replay was behind, as after a wait for another query.
 */
final class TimeMatcher {
  /** The WAL and the standby, which all cancellations share. */
  record Context(
      ConflictEventLog eventLog,
      CandidateIndex index,
      RelationNames names,
      long transitNanos,
      boolean mayOverwriteDetail) {}

  /**
   * What the other entries of the log imply.
   *
   * @param replayedLsn an LSN that replay had reached earlier, or {@link Lsn#NONE}
   * @param resolvedLsn a record whose conflicts of this kind had been resolved well before, or
   *     {@link Lsn#NONE}
   * @param followsCancellation whether another cancellation shows that replay was stalled
   * @param accompaniesPinConflict whether another session had a pin conflict at the same time
   */
  record Constraints(
      long replayedLsn,
      long resolvedLsn,
      boolean followsCancellation,
      boolean accompaniesPinConflict) {}

  /** The default of max_standby_streaming_delay. */
  static final long DEFAULT_DELAY_NANOS = 30_000_000_000L;

  /** The time that a signalled backend may take to log its error. */
  private static final long LOG_LATENCY_NANOS = 100_000_000;

  /** WAL that ends this soon before the time in question is taken to be complete. */
  private static final long MAX_TAIL_NANOS = 2_000_000_000;

  /** The records after the WAL's last timestamp are no candidates for a time this much later. */
  private static final long MAX_IDLE_NANOS = 60_000_000_000L;

  private static final Set<CancellationKind> OVERWRITABLE_KINDS =
      EnumSet.of(
          CancellationKind.SNAPSHOT,
          CancellationKind.LOCK,
          CancellationKind.TABLESPACE,
          CancellationKind.DATABASE);

  private final Context context;
  private final LoggedCancellation logged;
  private final Constraints constraints;
  private final @Nullable Interval delay;
  private final StatementWords statement;

  /** When the record was written, if replay had caught up within the delay. */
  private final Interval window;

  /** {@code delay} has the bounds of the delay, and is null if that is unknown or unlimited. */
  TimeMatcher(
      Context context,
      LoggedCancellation logged,
      Constraints constraints,
      @Nullable Interval delay) {
    this.context = context;
    this.logged = logged;
    this.constraints = constraints;
    this.delay = delay;
    this.statement = new StatementWords(logged.statement());
    // Without a delay, the session's start is the only bound: replay reached the record after it.
    long earliest =
        delay == null
            ? logged.sessionStart()
            : logged.time().lowerBound()
                - delay.upperBound()
                - getOvershoot(logged.kind(), delay.upperBound());
    this.window = new Interval(earliest - context.transitNanos, logged.time().upperBound());
  }

  /** Returns the time by which a cancellation can be logged after its deadline. */
  static long getOvershoot(CancellationKind kind, long delayNanos) {
    boolean usesTimer = kind == CancellationKind.LOCK || kind == CancellationKind.DATABASE;
    return LOG_LATENCY_NANOS + (usesTimer ? 0 : StandbyDelayTimer.computeMaxOvershoot(delayNanos));
  }

  Attribution attribute() {
    Interval walTimes = context.eventLog.clock().getTimeRange();
    if (!context.eventLog.clock().hasTimes()) {
      return createUncovered(
          List.of(), "the WAL has no commit and no checkpoint, so its records have no time");
    }
    if (logged.time().upperBound() < walTimes.lowerBound() - MAX_TAIL_NANOS) {
      return createUncovered(List.of(), "the WAL begins after the cancellation");
    }
    long fullDelayTime = logged.time().lowerBound() - (delay == null ? 0 : delay.upperBound());
    long tailNanos = fullDelayTime - walTimes.upperBound();
    String earlyEnd = "the WAL's last timestamp is before the time at which the record was written";
    if (tailNanos > MAX_IDLE_NANOS) {
      return createUncovered(List.of(), earlyEnd);
    }
    List<SourceMatch> matches = findMatches(window);
    if (matches.isEmpty()) {
      return tailNanos > 0 ? createUncovered(matches, earlyEnd) : attributeOutsideWindow();
    }
    Attribution attribution = selectCause(matches);
    if (attribution.evidence() != Cancellation.Evidence.STATEMENT && !isStartCovered()) {
      String lateStart = "the WAL begins too late to exclude an earlier record";
      return delay == null ? attribution.addDoubt(lateStart) : createUncovered(matches, lateStart);
    }
    if (statement.isCopy() && hasEarlierSubject(matches)) {
      return attribution.addDoubt(
          "a COPY that waits for its client logs its error late, so an earlier record is possible");
    }
    return tailNanos > MAX_TAIL_NANOS
        ? attribution.addDoubt("the WAL's last timestamp is too early to exclude a later record")
        : attribution;
  }

  private boolean hasEarlierSubject(List<SourceMatch> matches) {
    List<SourceMatch.Subject> subjects = matches.stream().map(SourceMatch::getSubject).toList();
    long earliest = logged.sessionStart() - context.transitNanos;
    return findMatches(new Interval(earliest, window.lowerBound())).stream()
        .anyMatch(match -> !subjects.contains(match.getSubject()));
  }

  private boolean isStartCovered() {
    ConflictEventLog eventLog = context.eventLog;
    long walStart = eventLog.clock().getTimeRange().lowerBound();
    long delayNanos = delay == null ? DEFAULT_DELAY_NANOS : getWaitTime(delay);
    return walStart <= logged.time().upperBound() - delayNanos
        || (delay == null && walStart <= logged.sessionStart())
        || constraints.replayedLsn >= eventLog.firstLsn();
  }

  /** The least time for which replay waited, if it had the full delay. */
  private long getWaitTime(Interval delayBounds) {
    return logged.kind().waitsForDelay() ? delayBounds.lowerBound() : 0;
  }

  private Attribution attributeOutsideWindow() {
    if (!isStartCovered()) {
      return createUncovered(
          List.of(), "the WAL begins after the time at which the record was written");
    }
    List<SourceMatch> matches = findMatches(new Interval(Interval.MIN_TIME, window.upperBound()));
    if (matches.isEmpty()) {
      return Attribution.ofUnexplained(
          logged.kind(),
          Cancellation.Status.NO_RECORD,
          matches,
          "no earlier record of this kind fits: check that the WAL and the timeline are this"
              + " standby's, and that the two servers' clocks agree");
    }
    String note =
        "no record fits the time, but an earlier one does if the standby lagged, the session was"
            + " blocked by its client, or the delay was longer";
    List<SourceMatch> named = selectNamed(matches);
    List<SourceMatch> causes = named.isEmpty() ? matches : named;
    if (!hasOneSubject(causes)) {
      return Attribution.ofUnexplained(logged.kind(), Cancellation.Status.AMBIGUOUS, causes, note);
    }
    Attribution attribution =
        createAttribution(
            named.isEmpty() ? Cancellation.Evidence.TIME : Cancellation.Evidence.STATEMENT,
            causes,
            causes);
    // If the WAL has all that replay can have reached, one subject is the cause at whatever time.
    boolean isOnlyPossibility =
        constraints.replayedLsn >= context.eventLog.firstLsn()
            && hasOneSubject(matches)
            && causes.getFirst().first().lsn > constraints.replayedLsn;
    return isOnlyPossibility ? attribution : attribution.addDoubt(note);
  }

  private Attribution createUncovered(List<SourceMatch> matches, String note) {
    return Attribution.ofUnexplained(logged.kind(), Cancellation.Status.NOT_COVERED, matches, note);
  }

  /**
   * Before version 17, the signal of a pin conflict or a deadlock check, which reaches sessions
   * that hold no pin too, overwrites the reason of a pending cancellation.
   */
  private List<SourceMatch> findMatches(Interval time) {
    Set<CancellationKind> kinds = getRecordKinds();
    List<SourceMatch> matches = findMatches(kinds, time);
    boolean mayBeOverwritten =
        context.mayOverwriteDetail && kinds.equals(Set.of(CancellationKind.PIN));
    if (mayBeOverwritten
        && selectNamed(matches).isEmpty()
        && (constraints.accompaniesPinConflict
            || (matches.isEmpty() && logged.kind() == CancellationKind.DEADLOCK))) {
      matches.addAll(findMatches(OVERWRITABLE_KINDS, time));
    }
    return matches;
  }

  private Set<CancellationKind> getRecordKinds() {
    return switch (logged.kind()) {
      case DEADLOCK ->
          Set.of(logged.lockedRelation() == null ? CancellationKind.PIN : CancellationKind.LOCK);
      case UNKNOWN -> EnumSet.complementOf(EnumSet.of(CancellationKind.SLOT));
      case SNAPSHOT, LOCK, PIN, TABLESPACE, DATABASE, SLOT -> Set.of(logged.kind());
    };
  }

  private List<SourceMatch> findMatches(Set<CancellationKind> kinds, Interval time) {
    if (constraints.resolvedLsn != Lsn.NONE) {
      List<SourceMatch> later =
          context.index.findMatches(
              kinds, logged, new CandidateIndex.Range(time, constraints.resolvedLsn + 1));
      if (later.stream().anyMatch(this::hadFullDelay)) {
        return later;
      }
    }
    return context.index.findMatches(
        kinds, logged, new CandidateIndex.Range(time, constraints.replayedLsn));
  }

  private boolean hadFullDelay(SourceMatch match) {
    long written = context.eventLog.clock().getWriteTime(match.first().lsn).lowerBound();
    return delay == null
        || match.getSource().kind() == CancellationKind.DATABASE
        || written <= logged.time().upperBound() - getWaitTime(delay);
  }

  private Attribution selectCause(List<SourceMatch> allMatches) {
    if (logged.lockedRelation() != null) {
      return createAttribution(Cancellation.Evidence.STATEMENT, allMatches, allMatches);
    }
    List<SourceMatch> named = selectNamed(allMatches);
    List<SourceMatch> matches = named.isEmpty() ? removeCatalogPins(allMatches) : named;
    Cancellation.Evidence evidence =
        named.isEmpty() ? Cancellation.Evidence.TIME : Cancellation.Evidence.STATEMENT;
    List<SourceMatch> fullDelay = matches.stream().filter(this::hadFullDelay).toList();
    if (hasOneSubject(matches)) {
      boolean mayBeUnnamed =
          fullDelay.isEmpty()
              && !constraints.followsCancellation
              && removeCatalogPins(allMatches).stream()
                  .anyMatch(
                      match -> match.first().lsn > constraints.replayedLsn && hadFullDelay(match));
      return mayBeUnnamed
          ? createAttribution(evidence, matches, allMatches)
              .addDoubt(
                  "an earlier statement of the transaction may have read another table that fits")
          : createAttribution(evidence, matches, matches);
    }
    if (!fullDelay.isEmpty() && hasOneSubject(fullDelay)) {
      return createAttribution(evidence, fullDelay, matches)
          .addDoubt("the later records fit only if replay had already used a part of the delay");
    }
    return Attribution.ofUnexplained(
        logged.kind(), Cancellation.Status.AMBIGUOUS, matches, "several records fit");
  }

  /** A snapshot conflict is independent of the statement's tables, and pg_dump locks all tables. */
  private List<SourceMatch> selectNamed(List<SourceMatch> matches) {
    return logged.kind() == CancellationKind.UNKNOWN
        ? List.of()
        : matches.stream().filter(this::isNamed).toList();
  }

  private boolean isNamed(SourceMatch match) {
    CancellationKind kind = match.getSource().kind();
    return (kind == CancellationKind.LOCK ? !statement.isCopy() : kind == CancellationKind.PIN)
        && match.relation() != null
        && context.names.collectReferringNames(match.relation(), match.first().lsn).stream()
            .anyMatch(statement::containsName);
  }

  /** A catalog lookup holds its pin too briefly to be cancelled in place of a table's scan. */
  private List<SourceMatch> removeCatalogPins(List<SourceMatch> matches) {
    List<SourceMatch> others = matches.stream().filter(match -> !isCatalogPin(match)).toList();
    return others.isEmpty() ? matches : others;
  }

  private boolean isCatalogPin(SourceMatch match) {
    RecordRun.Source source = match.getSource();
    return source.kind() == CancellationKind.PIN
        && context.names.isInternalFile(source.database(), source.object(), match.first().lsn);
  }

  private static boolean hasOneSubject(List<SourceMatch> matches) {
    SourceMatch.Subject subject = matches.getFirst().getSubject();
    return matches.stream().allMatch(match -> match.getSubject().equals(subject));
  }

  /** {@code causes} are among {@code candidates}. */
  private Attribution createAttribution(
      Cancellation.Evidence evidence, List<SourceMatch> causes, List<SourceMatch> candidates) {
    SourceMatch cause = causes.getFirst();
    var ordered = new ArrayList<>(candidates);
    ordered.sort(Comparator.comparing(match -> !match.getSubject().equals(cause.getSubject())));
    return createExplained(logged, evidence, ordered, Lsn.NONE);
  }

  /** Returns the attribution to the first of {@code matches}, which determines the real kind. */
  static Attribution createExplained(
      LoggedCancellation logged,
      Cancellation.Evidence evidence,
      List<SourceMatch> matches,
      long loggedLsn) {
    CancellationKind recordKind = matches.getFirst().getSource().kind();
    boolean isDeadlock =
        logged.kind() == CancellationKind.DEADLOCK
            && (recordKind == CancellationKind.PIN || logged.lockedRelation() != null);
    CancellationKind kind = isDeadlock ? CancellationKind.DEADLOCK : recordKind;
    String note =
        kind == logged.kind() || logged.kind() == CancellationKind.UNKNOWN
            ? null
            : "the DETAIL in the log is wrong: before PostgreSQL 17, the signal of another session's"
                + " pin conflict or of a deadlock check overwrites the reason of a pending cancellation";
    return new Attribution(kind, Cancellation.Status.EXPLAINED, evidence, matches, loggedLsn, note);
  }
}

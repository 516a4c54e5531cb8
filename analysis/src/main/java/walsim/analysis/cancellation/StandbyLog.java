package walsim.analysis.cancellation;

import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ObjDoubleConsumer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import walsim.analysis.cancellation.ConflictLogEntries.TimedEntry;
import walsim.analysis.forecast.BinarySearch;
import walsim.analysis.forecast.Interval;
import walsim.analysis.forecast.RelationNames;
import walsim.analysis.serverlog.LogEntry;
import walsim.engine.settings.Unit;
import walsim.wal.Lsn;

/** What one standby's log says about its recovery conflicts and its settings, over time. */
public final class StandbyLog {

  private static final long MAX_SLOT_RELEASE_NANOS = 60_000_000_000L;
  private static final String DATABASE_DROPPED_STATE = "57P04";
  private static final Pattern NUMBER = Pattern.compile("\\d+");
  private static final Pattern REDO_CONTEXT =
      Pattern.compile("WAL redo at (\\p{XDigit}{1,8}/\\p{XDigit}{1,8}) for ([^:\\s]+)");

  /** The startup process has no entry in pg_stat_activity's backend slots, and so no statement. */
  private static final Pattern PROCESS_WITHOUT_STATEMENT =
      Pattern.compile("Process (\\d+): <backend information not available>");

  private static final Pattern EXCLUSIVE_LOCK_WAIT =
      Pattern.compile(
          "Process (\\d+) waits for AccessExclusiveLock on relation (\\d{1,10}) of database (\\d{1,10});");

  private final @Nullable ZoneId zone;
  private final List<LoggedCancellation> cancellations = new ArrayList<>();

  /** In the order of time. Replay waits at one record at a time. */
  private final List<LoggedWait> waits = new ArrayList<>();

  private final NavigableMap<Long, Long> delaysByTime = new TreeMap<>();
  private final NavigableMap<Long, Boolean> feedbackByTime = new TreeMap<>();
  private final NavigableMap<Long, Long> consistentLsnsByTime = new TreeMap<>();

  private StandbyLog(@Nullable ZoneId zone) {
    this.zone = zone;
  }

  /**
   * Reads log files, or directories of them.
   *
   * @param zone the zone of timestamps without one
   * @param progressListener receives a file and the fraction of it that has been read
   */
  public static StandbyLog read(
      List<Path> paths, @Nullable ZoneId zone, ObjDoubleConsumer<Path> progressListener) {
    var log = new StandbyLog(zone);
    ConflictLogEntries.readEntries(paths, zone, progressListener).forEach(log::addEntry);
    return log;
  }

  private void addEntry(TimedEntry timed) {
    LogEntry entry = timed.entry();
    long time = timed.time().lowerBound();
    switch (timed.type()) {
      case CANCELLATION -> addConflictError(timed, Cancellation.Outcome.CANCELLED);
      case TERMINATION -> addConflictError(timed, Cancellation.Outcome.TERMINATED);
      case DEADLOCK -> addLockDeadlock(timed);
      case WAIT_START ->
          addWait(
              entry,
              new Interval(
                  time - (Long.parseLong(timed.message().group(1)) + 1) * 1_000_000,
                  Interval.MAX_TIME),
              CancellationKind.ofWaitReason(timed.message().group(2)),
              NUMBER.matcher(entry.detail()).results().map(MatchResult::group).toList());
      case WAIT_END -> endWait(timed.time().upperBound());
      case SLOT_RELEASE ->
          addWait(
              entry,
              new Interval(time, time + MAX_SLOT_RELEASE_NANOS),
              CancellationKind.SLOT,
              List.of(timed.message().group(1)));
      case SLOT_INVALIDATION -> addSlotInvalidation(timed);
      case CONSISTENCY -> {
        endWait(time);
        consistentLsnsByTime.put(time, Lsn.parse(timed.message().group(1)));
      }
      case DELAY_CHANGE -> delaysByTime.put(time, parseSetting(timed, Unit.MILLISECONDS));
      case FEEDBACK_CHANGE -> feedbackByTime.put(time, parseSetting(timed, Unit.BOOLEAN) != 0);
      case RESET -> {
        if (timed.message().group(1).equals("hot_standby_feedback")) {
          feedbackByTime.put(time, false);
        } else {
          delaysByTime.put(time, TimeMatcher.DEFAULT_DELAY_NANOS);
        }
      }
    }
  }

  private static long parseSetting(TimedEntry timed, Unit unit) {
    return unit.parse(
        timed.message().group(1), -1, "the parameter in " + timed.entry().formatLocation());
  }

  private void addConflictError(TimedEntry timed, Cancellation.Outcome outcome) {
    CancellationKind kind =
        timed.entry().sqlState().equals(DATABASE_DROPPED_STATE)
            ? CancellationKind.DATABASE
            : CancellationKind.ofDetail(timed.entry().detail());
    addCancellation(timed, outcome, kind, "", null);
  }

  private void addLockDeadlock(TimedEntry timed) {
    String detail = timed.entry().detail();
    List<String> pids =
        PROCESS_WITHOUT_STATEMENT.matcher(detail).results().map(match -> match.group(1)).toList();
    for (Matcher wait = EXCLUSIVE_LOCK_WAIT.matcher(detail); wait.find(); ) {
      if (pids.contains(wait.group(1))) {
        var relation =
            new RelationNames.Id(
                (int) Long.parseLong(wait.group(3)), (int) Long.parseLong(wait.group(2)));
        addCancellation(
            timed, Cancellation.Outcome.CANCELLED, CancellationKind.DEADLOCK, "", relation);
        return;
      }
    }
  }

  /** A slot that lacks WAL or was idle is invalidated too, but not by a record. */
  private void addSlotInvalidation(TimedEntry timed) {
    String detail = timed.entry().detail();
    if (detail.contains("conflicted with xid horizon") || detail.contains("on standby requires")) {
      addWait(timed.entry(), timed.time(), CancellationKind.SLOT, List.of());
      String slot = timed.message().group(1);
      addCancellation(timed, Cancellation.Outcome.INVALIDATED, CancellationKind.SLOT, slot, null);
    }
  }

  private void addCancellation(
      TimedEntry timed,
      Cancellation.Outcome outcome,
      CancellationKind kind,
      String slot,
      RelationNames.@Nullable Id lockedRelation) {
    LogEntry entry = timed.entry();
    String sessionStart = entry.origin().sessionStart();
    cancellations.add(
        new LoggedCancellation(
            entry.formatLocation(),
            timed.time(),
            sessionStart.isEmpty()
                ? Interval.MIN_TIME
                : ConflictLogEntries.parseTime(entry, sessionStart, zone),
            entry.origin(),
            outcome,
            kind,
            entry.statement(),
            slot,
            lockedRelation));
  }

  private void addWait(LogEntry entry, Interval time, CancellationKind kind, List<String> pids) {
    endWait(time.lowerBound() + 1_000_000_000);
    Matcher redo = REDO_CONTEXT.matcher(entry.context());
    if (redo.find()) {
      long lsn = Lsn.parse(redo.group(1));
      waits.add(
          new LoggedWait(time.lowerBound(), time.upperBound(), kind, pids, lsn, redo.group(2)));
    }
  }

  private void endWait(long time) {
    if (!waits.isEmpty() && waits.getLast().endTime() == Interval.MAX_TIME) {
      waits.add(waits.removeLast().withEndTime(time));
    }
  }

  /** Returns the cancellations in the order of time. */
  List<LoggedCancellation> getCancellations() {
    return cancellations;
  }

  List<LoggedWait> getWaits() {
    return waits;
  }

  /** Returns the wait that caused {@code cancellation}, unless none or several can have. */
  Optional<LoggedWait> findWait(LoggedCancellation cancellation) {
    Interval time = cancellation.time();
    int end = BinarySearch.findFirstIndex(waits, wait -> wait.startTime() >= time.upperBound());
    LoggedWait match = null;
    for (int i = end - 1; i >= 0 && waits.get(i).endTime() > time.lowerBound(); i--) {
      LoggedWait wait = waits.get(i);
      if (canCause(wait, cancellation)) {
        if (match != null && match.lsn() != wait.lsn()) {
          return Optional.empty();
        }
        match = wait;
      }
    }
    return Optional.ofNullable(match);
  }

  /** A wait that names the process outranks a DETAIL that a later signal may have overwritten. */
  private static boolean canCause(LoggedWait wait, LoggedCancellation cancellation) {
    String pid = cancellation.origin().pid();
    boolean namesProcess = wait.pids().contains(pid);
    if (!namesProcess && !pid.isEmpty() && !wait.pids().isEmpty()) {
      return false;
    }
    return switch (cancellation.kind()) {
      case PIN ->
          namesProcess
              || wait.kind() == CancellationKind.PIN
              || wait.kind() == CancellationKind.DEADLOCK;
      case DEADLOCK ->
          namesProcess
              || wait.kind() == CancellationKind.DEADLOCK
              || wait.kind()
                  == (cancellation.lockedRelation() == null
                      ? CancellationKind.PIN
                      : CancellationKind.LOCK);
      case UNKNOWN -> namesProcess || wait.kind() != CancellationKind.SLOT;
      case SNAPSHOT, LOCK, TABLESPACE, DATABASE, SLOT -> wait.kind() == cancellation.kind();
    };
  }

  /** Returns the delay in nanoseconds that a reload set by {@code time}; negative for no limit. */
  Optional<Long> findDelay(long time) {
    return Optional.ofNullable(delaysByTime.floorEntry(time)).map(Map.Entry::getValue);
  }

  /** Returns the value of hot_standby_feedback that a reload set by {@code time}. */
  Optional<Boolean> findFeedback(long time) {
    return Optional.ofNullable(feedbackByTime.floorEntry(time)).map(Map.Entry::getValue);
  }

  /** Returns the time and the LSN at which the standby last began to accept queries. */
  Map.@Nullable Entry<Long, Long> findConsistency(long time) {
    return consistentLsnsByTime.floorEntry(time);
  }
}

package walsim.analysis.cancellation;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import walsim.analysis.forecast.ConflictEventLog;
import walsim.analysis.forecast.Interval;
import walsim.analysis.forecast.RelationNames;
import walsim.wal.Lsn;

/**
 * Attributes the cancellations of a log in the order of time. Replay does not advance before a
 * cancelled session has logged its error, so each explained cancellation is a lower bound for the
 * LSNs of the later ones.
 */
final class CancellationAttributor {
  /** Replay signals the sessions that conflict with one record within this time. */
  private static final long BURST_NANOS = 200_000_000;

  private static final long MAX_DELAY_UNCERTAINTY_NANOS = 5_000_000_000L;

  /** Version 17 handles each conflict signal separately (ProcessRecoveryConflictInterrupts). */
  private static final int FIRST_VERSION_WITH_EXACT_DETAIL = 17;

  /** The bounds of the delay that the explained cancellation at {@code lsn} implies. */
  private record DelayEstimate(long lsn, Interval bounds) {}

  private final StandbyLog log;
  private final List<LoggedCancellation> cancellations;
  private final CandidateCollector collector;
  private final ExplanationOptions options;
  private final TimeMatcher.Context context;
  private @Nullable Interval inferredDelay;

  CancellationAttributor(
      StandbyLog log,
      List<LoggedCancellation> cancellations,
      CandidateCollector collector,
      ConflictEventLog eventLog,
      RelationNames names,
      ExplanationOptions options) {
    this.log = log;
    this.cancellations = cancellations;
    this.collector = collector;
    this.options = options;
    this.context =
        new TimeMatcher.Context(
            eventLog,
            new CandidateIndex(collector, eventLog.clock(), names),
            names,
            options.transitNanos(),
            collector.getMajorVersion() < FIRST_VERSION_WITH_EXACT_DETAIL);
  }

  /** Returns the delay at {@code time} that the log or the user states, or null. */
  @Nullable Long findStatedDelay(long time) {
    return log.findDelay(time).orElse(options.delayNanos());
  }

  /** Returns the bounds of the delay that {@link #attributeAll} inferred, or null. */
  @Nullable Interval getInferredDelay() {
    return inferredDelay;
  }

  /** Returns one attribution for each cancellation. */
  List<Attribution> attributeAll() {
    List<Attribution> attributions = attributeInOrder(_ -> null);
    if (attributions.stream().allMatch(Attribution::isExplained)) {
      return attributions;
    }
    List<DelayEstimate> estimates = estimateDelays(attributions);
    // A wait can be shorter than the delay but not longer, so the longest is the best estimate.
    Optional<Interval> longest =
        estimates.stream()
            .map(DelayEstimate::bounds)
            .max(Comparator.comparingLong(Interval::lowerBound));
    inferredDelay = longest.orElse(null);
    Interval delay =
        longest.orElse(
            new Interval(TimeMatcher.DEFAULT_DELAY_NANOS, TimeMatcher.DEFAULT_DELAY_NANOS));
    long confirmationCount =
        estimates.stream()
            .filter(estimate -> estimate.bounds.upperBound() >= delay.lowerBound())
            .map(DelayEstimate::lsn)
            .distinct()
            .count();

    return attributeInOrder(matcher -> {
      Attribution attribution = matcher.apply(delay);
      if (!attribution.hasCause()) {
        return null;
      }
      return confirmationCount > 1
          ? attribution
          : attribution.addDoubt(
              longest.isPresent()
                  ? "this assumes the delay that one other cancellation suggests; give --delay"
                  : "this assumes the default delay of 30s; give --delay");
    });
  }

  /** Retries a cancellation that is not explained for lack of a delay, with an assumed one. */
  private interface Retry {
    /** Returns null to keep the first result. */
    @Nullable Attribution attribute(Function<Interval, Attribution> matcher);
  }

  private List<Attribution> attributeInOrder(Retry retry) {
    var attributions = new ArrayList<Attribution>();
    int lastExplained = -1;

    for (int index = 0; index < cancellations.size(); index++) {

      LoggedCancellation logged = cancellations.get(index);
      Optional<LoggedWait> wait = log.findWait(logged);
      Attribution attribution =
          wait.isPresent()
              ? attributeLoggedWait(logged, wait.get())
              : attributeByTime(
                  logged, createConstraints(index, lastExplained, attributions), retry);
      attributions.add(attribution);
      lastExplained = attribution.isExplained() ? index : lastExplained;
    }
    return attributions;
  }

  private Attribution attributeByTime(
      LoggedCancellation logged, TimeMatcher.Constraints constraints, Retry retry) {
    Long stated = findStatedDelay(logged.time().lowerBound());
    Interval delay = stated == null || stated < 0 ? null : new Interval(stated, stated);
    Attribution attribution = new TimeMatcher(context, logged, constraints, delay).attribute();
    if (stated != null || attribution.isExplained()) {
      return attribution;
    }
    Attribution retried =
        retry.attribute(
            assumed -> new TimeMatcher(context, logged, constraints, assumed).attribute());
    return retried == null ? attribution : retried;
  }

  private boolean isSameBurst(int earlier, int later) {
    return getGap(earlier, later) <= BURST_NANOS;
  }

  /** Returns the least time between two cancellations. */
  private long getGap(int earlier, int later) {
    return cancellations.get(later).time().lowerBound()
        - cancellations.get(earlier).time().upperBound();
  }

  /** {@code explainedIndex} is the last explained cancellation, or -1. */
  private TimeMatcher.Constraints createConstraints(
      int index, int explainedIndex, List<Attribution> attributions) {
    LoggedCancellation logged = cancellations.get(index);
    long time = logged.time().lowerBound();
    Map.Entry<Long, Long> consistency = log.findConsistency(time);
    long replayedLsn = consistency == null ? Lsn.NONE : consistency.getValue();
    long resolvedLsn = Lsn.NONE;
    // After a restart, replay repeats records.
    if (explainedIndex >= 0
        && (consistency == null
            || consistency.getKey() <= cancellations.get(explainedIndex).time().lowerBound())) {
      Attribution earlier = attributions.get(explainedIndex);
      replayedLsn = earlier.matches().getFirst().first().lsn;
      resolvedLsn =
          earlier.kind() == logged.kind() && !isSameBurst(explainedIndex, index)
              ? earlier.matches().getFirst().first().lastLsn
              : Lsn.NONE;
    }
    boolean isInBurst =
        (index > 0 && isSameBurst(index - 1, index))
            || (index + 1 < cancellations.size() && isSameBurst(index, index + 1));
    return new TimeMatcher.Constraints(
        replayedLsn, resolvedLsn, isInBurst, hasSimultaneousPinConflict(index));
  }

  private boolean hasSimultaneousPinConflict(int index) {
    if (cancellations.get(index).kind() != CancellationKind.PIN) {
      return false;
    }
    for (int other = index - 1; other >= 0 && isSameBurst(other, index); other--) {
      if (cancellations.get(other).kind() == CancellationKind.PIN) {
        return true;
      }
    }
    for (int other = index + 1;
        other < cancellations.size() && isSameBurst(index, other);
        other++) {
      if (cancellations.get(other).kind() == CancellationKind.PIN) {
        return true;
      }
    }
    return false;
  }

  private Attribution attributeLoggedWait(LoggedCancellation logged, LoggedWait wait) {
    CancellationKind recordKind =
        wait.kind() == CancellationKind.DEADLOCK ? CancellationKind.PIN : wait.kind();
    ConflictEventLog eventLog = context.eventLog();
    for (RecordRun run : collector.getLoggedRuns(wait.lsn())) {
      if (run.source.kind() == recordKind && run.record.equals(wait.record())) {
        List<SourceMatch> matches = List.of(SourceMatch.of(run, run, context.names()));
        return TimeMatcher.createExplained(logged, Cancellation.Evidence.LOG, matches, wait.lsn());
      }
    }
    boolean isCovered = wait.lsn() >= eventLog.firstLsn() && wait.lsn() < eventLog.endLsn();
    return new Attribution(
        logged.kind() == CancellationKind.DEADLOCK ? logged.kind() : wait.kind(),
        isCovered ? Cancellation.Status.NO_RECORD : Cancellation.Status.NOT_COVERED,
        Cancellation.Evidence.LOG,
        List.of(),
        wait.lsn(),
        "replay waited at "
            + wait.record()
            + " at "
            + Lsn.format(wait.lsn())
            + (isCovered
                ? ", but the WAL has no such record there: check that the WAL and the timeline are this standby's"
                : ", which is outside the WAL"));
  }

  private List<DelayEstimate> estimateDelays(List<Attribution> attributions) {
    var estimates = new ArrayList<DelayEstimate>();
    for (int index = 0; index < attributions.size(); index++) {
      Attribution attribution = attributions.get(index);
      Interval time = cancellations.get(index).time();
      if (attribution.isExplained()
          && attribution.kind().waitsForDelay()
          && !new StatementWords(cancellations.get(index).statement()).isCopy()
          && findStatedDelay(time.lowerBound()) == null) {
        long lsn = attribution.matches().getFirst().first().lsn;
        long lastLsn =
            attribution.matches().stream()
                .mapToLong(match -> match.last().lastLsn)
                .max()
                .orElse(lsn);
        long longest =
            time.upperBound() - context.eventLog().clock().getWriteTime(lsn).lowerBound();
        long shortest =
            time.lowerBound()
                - context.eventLog().clock().getWriteTime(lastLsn).upperBound()
                - context.transitNanos()
                - TimeMatcher.getOvershoot(attribution.kind(), longest);
        if (longest - Math.max(0, shortest) <= MAX_DELAY_UNCERTAINTY_NANOS) {
          estimates.add(new DelayEstimate(lsn, new Interval(Math.max(0, shortest), longest)));
        }
      }
    }
    return estimates;
  }
}

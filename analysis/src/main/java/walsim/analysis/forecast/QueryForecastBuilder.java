package walsim.analysis.forecast;

import java.time.ZoneId;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import walsim.server.output.LsnValue;
import walsim.wal.Xids;

/**
 * Derives the conflict, the remedy and the uncertainty of a {@link QueryForecast} from a
 * simulation.
 */
final class QueryForecastBuilder {
  private static final long SECOND_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** A cancellation time with wider bounds counts as {@link Uncertainty#REPLAY_TIME_IMPRECISE}. */
  private static final long MAX_PRECISE_NANOS = 2 * SECOND_NANOS;

  private final Query query;
  private final QueryPrediction prediction;
  private final QueryPrediction withFeedback;
  private final RelationNames names;
  private final ZoneId zone;

  /** {@code withFeedback} is the prediction for the same delay without the snapshot conflicts. */
  QueryForecastBuilder(
      Query query,
      QueryPrediction prediction,
      QueryPrediction withFeedback,
      RelationNames names,
      ZoneId zone) {
    this.zone = zone;
    this.query = query;
    this.prediction = prediction;
    this.withFeedback = withFeedback;
    this.names = names;
  }

  QueryForecast build(StandbyDelay delay) {
    QueryExecution.CancellationCause cause = prediction.cancellationCause();
    String reason = null;
    String remedy = null;
    if (cause != null) {
      reason = formatReason(cause.event());
      remedy = formatRemedy(cause.event());
    } else if (prediction.verdict() != TriState.NO) {
      reason = "the recording does not cover enough of the query's run time";
      remedy = "check the query's start time, or give more WAL";
    }
    return new QueryForecast(
        query.name(),
        delay.label(),
        Verdict.of(prediction.verdict()),
        cause == null ? null : getConflictKind(cause.event()),
        cause == null ? null : new LsnValue(cause.event().lsn()),
        cause == null ? null : createConflict(cause),
        reason,
        remedy,
        cause != null && prediction.anyCancelled() == TriState.MAYBE
            ? findUncertainty(cause)
            : null,
        prediction.cancelledFraction(),
        prediction.executionCounts(),
        createQueuedWait(),
        Verdict.of(withFeedback.verdict()));
  }

  private QueryForecast.@Nullable QueuedWait createQueuedWait() {
    LockWait wait = prediction.lockWait();
    if (wait == null) {
      return null;
    }
    ConflictEvent.ExclusiveLock lock = wait.lock();
    return new QueryForecast.QueuedWait(
        names.describeRelation(lock.database(), lock.relation(), lock.lsn()),
        new LsnValue(lock.lsn()),
        wait.duration().toDurationBounds());
  }

  private static QueryForecast.ConflictKind getConflictKind(ConflictEvent.Blocking event) {
    return switch (event) {
      case ConflictEvent.SnapshotCleanup _ -> QueryForecast.ConflictKind.SNAPSHOT;
      case ConflictEvent.CleanupLock _ -> QueryForecast.ConflictKind.BUFFER_PIN;
      case ConflictEvent.ExclusiveLock _ -> QueryForecast.ConflictKind.LOCK;
      case ConflictEvent.DatabaseDrop _ -> QueryForecast.ConflictKind.DATABASE;
    };
  }

  private QueryForecast.Conflict createConflict(QueryExecution.CancellationCause cause) {
    ForecastResult.DurationBounds delayLeft = cause.remainingDelay().toDurationBounds();
    ForecastResult.TimeBounds cancelledAt = cause.cancelledAt().toTimeBounds(zone);
    return switch (cause.event()) {
      case ConflictEvent.SnapshotCleanup cleanup ->
          new QueryForecast.Conflict(
              cleanup,
              cleanup.kind().toString(),
              names.getTableNameOfFile(cleanup.database(), cleanup.file(), cleanup.lsn()),
              delayLeft,
              cancelledAt);
      case ConflictEvent.CleanupLock lock ->
          new QueryForecast.Conflict(
              lock,
              lock.kind().toString(),
              names.getTableNameOfFile(lock.database(), lock.file(), lock.lsn()),
              delayLeft,
              cancelledAt);
      case ConflictEvent.ExclusiveLock lock ->
          new QueryForecast.Conflict(
              lock,
              "Standby/LOCK",
              names.describeRelation(lock.database(), lock.relation(), lock.lsn()),
              delayLeft,
              cancelledAt);
      case ConflictEvent.DatabaseDrop drop ->
          new QueryForecast.Conflict(drop, drop.kind().toString(), null, null, cancelledAt);
    };
  }

  /**
   * Returns the value of the JSON key {@code reason}. The text output is derived from the event.
   */
  private static String formatReason(ConflictEvent.Blocking event) {
    return switch (event) {
      case ConflictEvent.SnapshotCleanup cleanup ->
          "the primary removed row versions up to xid "
              + Xids.format(cleanup.conflict().horizon())
              + ", which the query's snapshot may need, whichever tables it reads";
      case ConflictEvent.CleanupLock _ ->
          "replay needs a cleanup lock on a page that the query may have pinned";
      case ConflictEvent.ExclusiveLock lock ->
          (lock.isForTruncation()
                  ? "vacuum locks the table to truncate it"
                  : "DDL or LOCK TABLE locks the relation")
              + ", as xid "
              + Xids.format(lock.xid());
      case ConflictEvent.DatabaseDrop _ ->
          "the query's database is dropped or moved, and replay does not wait for that";
    };
  }

  private String formatRemedy(ConflictEvent.Blocking event) {
    return switch (event) {
      case ConflictEvent.SnapshotCleanup _ -> formatSnapshotRemedy();
      case ConflictEvent.CleanupLock _ ->
          "hot_standby_feedback does not prevent it: shorten the query, or " + formatDelayRemedy();
      case ConflictEvent.ExclusiveLock lock ->
          (lock.isForTruncation()
                  ? "vacuum_truncate = off for that relation"
                  : "run that statement at another time")
              + ", or "
              + formatDelayRemedy();
      case ConflictEvent.DatabaseDrop _ -> "no setting helps: let the query end first";
    };
  }

  /**
   * A delay of -1 is no remedy for a deadlock: PostgreSQL would wait indefinitely for the snapshot.
   */
  private String formatDelayRemedy() {
    boolean isUnlimited = prediction.sufficientDelayNanos() >= Interval.MAX_TIME / 2;
    String setting =
        "max_standby_streaming_delay = "
            + (isUnlimited
                ? "-1"
                : (prediction.sufficientDelayNanos() + SECOND_NANOS - 1) / SECOND_NANOS + "s");
    return prediction.mayDeadlock()
        ? (isUnlimited ? "" : setting + " and ")
            + "start the query when its tables are not locked (while it waits for a replayed lock, no delay is enough)"
        : setting;
  }

  private String formatSnapshotRemedy() {
    String delayRemedy = formatDelayRemedy();
    if (withFeedback.verdict() == TriState.NO) {
      return "hot_standby_feedback = on, or " + delayRemedy;
    }
    QueryExecution.CancellationCause remainingCause = withFeedback.cancellationCause();
    if (remainingCause == null) {
      return "hot_standby_feedback = on (it removes every conflict seen, but the recording does not cover the whole query), or "
          + delayRemedy;
    }
    if (remainingCause.event() instanceof ConflictEvent.CleanupLock lock) {
      return "hot_standby_feedback = on (it removes every conflict seen, but a buffer pin conflict on "
          + names.getTableNameOfFile(lock.database(), lock.file(), lock.lsn())
          + " remains possible), or "
          + delayRemedy;
    }
    return delayRemedy + "; hot_standby_feedback would leave its other conflicts";
  }

  private Uncertainty findUncertainty(QueryExecution.CancellationCause cause) {
    if (cause.event() instanceof ConflictEvent.CleanupLock lock) {
      if (query.locks() == null) {
        return Uncertainty.PINS_AND_TABLES_UNKNOWN;
      }
      return names.findRelationOid(lock.database(), lock.file()) == null
          ? Uncertainty.PINS_AND_RELATION_UNKNOWN
          : Uncertainty.PINS_UNKNOWN;
    }
    if (query.mayConflictWith(cause.event()) == TriState.MAYBE) {
      return query.locks() == null ? Uncertainty.TABLES_UNKNOWN : Uncertainty.RELATION_USE_UNKNOWN;
    }
    if (cause.followsPinWait()) {
      return Uncertainty.EARLIER_PIN_WAIT;
    }
    Interval cancelledAt = cause.cancelledAt();
    return cancelledAt.getDurationSince(cancelledAt).upperBound() > MAX_PRECISE_NANOS
        ? Uncertainty.REPLAY_TIME_IMPRECISE
        : Uncertainty.QUERY_TIME_TOO_CLOSE;
  }
}

package walsim.analysis.forecast;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import walsim.analysis.WalExtent;
import walsim.server.output.LsnValue;
import walsim.wal.Lsn;

/** Simulates the conflict events of recorded WAL under each delay. */
public final class Forecast {
  /**
   * One prediction for each query, in query order, with the resulting stalls and the highest lag.
   */
  private record DelayResult(
      List<QueryPrediction> predictions, List<ReplayStall> stalls, Interval lag) {
    long countQueries(TriState isCancelled) {
      return predictions.stream()
          .filter(prediction -> prediction.anyCancelled() == isCancelled)
          .count();
    }
  }

  private final ConflictEventLog eventLog;
  private final List<Query> queries;
  private final RelationNames names;
  private final ForecastOptions options;
  private final List<ReceivedConflictEvent> receivedEvents;
  private final Map<StandbyDelay, DelayResult> resultsByDelay = new LinkedHashMap<>();

  public Forecast(
      ConflictEventLog eventLog,
      List<Query> queries,
      RelationNames names,
      ForecastOptions options) {
    this.options = options;
    this.eventLog = eventLog;
    this.queries = queries;
    this.names = names;
    List<ReceivedConflictEvent> allEvents =
        ReceivedConflictEvent.listOf(eventLog, options.transitNanos());
    this.receivedEvents = options.hasFeedback() ? removeSnapshotConflicts(allEvents) : allEvents;
    for (StandbyDelay delay : options.delays()) {
      resultsByDelay.put(delay, simulateDelay(delay, receivedEvents));
    }
  }

  private static List<ReceivedConflictEvent> removeSnapshotConflicts(
      List<ReceivedConflictEvent> events) {
    return events.stream()
        .filter(received -> !(received.event() instanceof ConflictEvent.SnapshotCleanup))
        .toList();
  }

  private DelayResult simulateDelay(StandbyDelay delay, List<ReceivedConflictEvent> events) {
    Interval timeRange = eventLog.clock().getTimeRange();
    List<QueryExecution> executions = QuerySchedule.listExecutions(queries, timeRange);
    List<ReplayStall> stalls =
        new DelaySimulator(delay, executions, names).simulateEvents(events, timeRange.upperBound());
    var lag = new Interval(0, 0);
    for (ReplayStall stall : stalls) {
      lag = lag.max(stall.lag());
    }
    var executionsByName = new HashMap<String, List<QueryExecution>>();
    for (QueryExecution execution : executions) {
      executionsByName
          .computeIfAbsent(execution.query.name(), _ -> new ArrayList<>())
          .add(execution);
    }
    var predictions = new ArrayList<QueryPrediction>();
    for (Query query : queries) {
      List<QueryExecution> queryExecutions = executionsByName.get(query.name());
      if (queryExecutions != null) {
        predictions.add(QueryPrediction.of(queryExecutions, delay, timeRange));
      } else {
        var startTimes = new CancelledStartTimes(query, delay, timeRange, events, names);
        predictions.add(QueryPrediction.of(query, delay, startTimes));
        lag = lag.max(new Interval(0, startTimes.getMaxLag()));
      }
    }
    return new DelayResult(predictions, stalls, lag);
  }

  /** Returns one timeline for each delay, or none if there are no queries. */
  public List<ForecastTimeline> createTimelines() {
    var timelines = new ArrayList<ForecastTimeline>();
    if (queries.isEmpty()) {
      return timelines;
    }
    resultsByDelay.forEach((delay, result) -> {
      var queryTimelines = new ArrayList<ForecastTimeline.QueryTimeline>();
      for (int i = 0; i < queries.size(); i++) {
        QueryPrediction prediction = result.predictions.get(i);
        queryTimelines.add(
            new ForecastTimeline.QueryTimeline(
                queries.get(i), Verdict.of(prediction.anyCancelled()), prediction.intervals()));
      }
      timelines.add(new ForecastTimeline(delay, result.stalls, queryTimelines));
    });
    return timelines;
  }

  public ForecastResult createResult(WalExtent extent) {
    var outcomes = new ArrayList<ForecastResult.DelayOutcome>();
    resultsByDelay.forEach((delay, result) ->
        outcomes.add(
            new ForecastResult.DelayOutcome(
                delay.label(),
                queries.isEmpty() ? null : result.lag.toDurationBounds(),
                result.countQueries(TriState.YES),
                result.countQueries(TriState.MAYBE))));
    return new ForecastResult(
        new LsnValue(eventLog.firstLsn()),
        new LsnValue(eventLog.endLsn()),
        eventLog.clock().hasTimes()
            ? eventLog.clock().getTimeRange().toTimeBounds(options.zone())
            : null,
        ConflictEventSummary.summarizeByTable(eventLog, names, options.hasFeedback()),
        ConflictEventSummary.summarizeSlotConflicts(eventLog, names),
        ConflictEventSummary.computeSafeDurations(
            receivedEvents, List.copyOf(resultsByDelay.keySet()), names),
        outcomes,
        createQueryForecasts(),
        options.hasFeedback(),
        collectNotes(),
        extent);
  }

  private List<QueryForecast> createQueryForecasts() {
    List<ReceivedConflictEvent> eventsWithFeedback = removeSnapshotConflicts(receivedEvents);
    var resultsWithFeedback = new HashMap<StandbyDelay, DelayResult>();
    var forecasts = new ArrayList<QueryForecast>();
    for (int i = 0; i < queries.size(); i++) {
      for (Map.Entry<StandbyDelay, DelayResult> entry : resultsByDelay.entrySet()) {
        DelayResult withFeedback =
            resultsWithFeedback.computeIfAbsent(
                entry.getKey(), delay -> simulateDelay(delay, eventsWithFeedback));
        forecasts.add(
            new QueryForecastBuilder(
                    queries.get(i),
                    entry.getValue().predictions.get(i),
                    withFeedback.predictions.get(i),
                    names,
                    options.zone())
                .build(entry.getKey()));
      }
    }
    return forecasts;
  }

  private List<String> collectNotes() {
    var notes = new ArrayList<String>();
    if (!eventLog.clock().hasTimes()) {
      notes.add("The WAL has no commit and no checkpoint, so its records have no timestamps.");
    }
    if (eventLog.hotStandbyStartLsn() == Lsn.NONE) {
      notes.add("The WAL has no running-xacts record, so snapshots may be older than it shows.");
    }
    if (options.hasFeedback()) {
      notes.add(
          "With --feedback on, snapshot conflicts are omitted. They remain possible after the standby reconnects, unless it uses a replication slot.");
    } else if (eventLog.cleanupCounts().isEmpty()) {
      notes.add(
          "The WAL has no cleanup. If a standby had hot_standby_feedback on, the forecast understates the conflicts without that setting.");
    }
    if (names.isEmpty()
        && queries.stream().anyMatch(query -> query.locks() != null)
        && eventLog.events().stream().anyMatch(ConflictEvent.ExclusiveLock.class::isInstance)) {
      notes.add(
          "Without --names, only locks on the listed OIDs count, so list the tables' indexes and partitions too.");
    }
    Set<Integer> databasesInWal = eventLog.collectDatabases();
    queries.stream()
        .map(Query::database)
        .distinct()
        .filter(database -> names.isEmpty() && !databasesInWal.contains(database))
        .forEach(database ->
            notes.add(
                "Database "
                    + names.getDatabaseName(database, Lsn.MAX)
                    + " has no hazard. Without --names, a wrong OID gives the same result."));
    return notes;
  }
}

package walsim.analysis.forecast;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.statistics.Statistics;
import org.junit.jupiter.api.Test;

/** Forecasts of random WAL, against a model that knows the exact times. */
class ForecastPropertiesTest {
  private static final int WAL_DURATION_MILLIS = 20_000;

  @Property(tries = 400, seed = "1")
  void definiteVerdictsAndLagBoundsMatchTheReferenceModel(@ForAll long seed) {
    var random = new Random(seed);
    TimedWalBuilder wal = generateWal(random);
    int delay = List.of(0, 300, 1100, 2000, 5000).get(random.nextInt(5));
    var sessions = new ArrayList<ReferenceStandby.Session>();
    var queries = new ArrayList<Query>();
    for (int i = random.nextInt(1, 9); i > 0; i--) {
      var session =
          new ReferenceStandby.Session(
              random.nextInt(5, 7),
              random.nextInt(3),
              random.nextInt(500, WAL_DURATION_MILLIS - 9000),
              random.nextInt(50, 8000));
      session.pinIntervalMillis = choosePinInterval(random);
      sessions.add(session);
      queries.add(
          TimedWalBuilder.createQuery(
              "q" + i, session.database, session.relation, session.start, session.durationMillis));
    }

    ForecastResult result = wal.runForecast(Integer.toString(delay), queries);
    int lag = new ReferenceStandby(wal, sessions, delay, random).replayAll();

    for (int i = 0; i < sessions.size(); i++) {
      QueryForecast forecast = result.forecasts().get(i);
      assertThat(forecast.verdict())
          .as("%s", forecast)
          .isNotEqualTo(sessions.get(i).cancelled ? Verdict.SURVIVES : Verdict.CANCELLED);
      Statistics.collect(forecast.verdict());
    }
    ForecastResult.DurationBounds predictedLag = result.delays().get(0).lag();
    assertThat((long) lag)
        .isBetween(
            predictedLag.atLeastMillis(),
            predictedLag.atMostMillis() != null ? predictedLag.atMostMillis() : Long.MAX_VALUE);
    Statistics.coverage(counts -> {
      counts.check(Verdict.CANCELLED).percentage(fraction -> fraction > 10);
      counts.check(Verdict.SURVIVES).percentage(fraction -> fraction > 30);
    });
  }

  @Test
  void referenceModelRefutesAForecastWithZeroTransitTime() {
    var wal = new TimedWalBuilder(true);
    wal.writeCommitsBetween(0, 1000);
    int xid = wal.beginTransaction(1000);
    wal.writeLock(1000, xid, 5, 1);
    wal.commitTransaction(1000, xid);
    wal.writeCommitsBetween(1000, 3000);
    List<Query> query = List.of(TimedWalBuilder.createQuery("q", 5, 1, 500, 600));
    ForecastResult zeroTransitForecast =
        wal.runForecast("0", query, new RelationNames(List.of()), 0);
    assertThat(zeroTransitForecast.forecasts().get(0).verdict()).isEqualTo(Verdict.CANCELLED);
    assertThat(LongStream.range(0, 20).map(seed -> new SplittableRandom(seed).nextLong()))
        .anyMatch(seed -> {
          var session = new ReferenceStandby.Session(5, 1, 500, 600);
          new ReferenceStandby(wal, List.of(session), 0, new Random(seed)).replayAll();
          return !session.cancelled;
        });
  }

  @Property(tries = 150, seed = "2")
  void cancelledFractionOfASingleQueryMatchesTheReferenceModel(@ForAll long seed) {
    var random = new Random(seed);
    TimedWalBuilder wal = generateWal(random);
    int delay = List.of(0, 300, 2000).get(random.nextInt(3));
    int relation = random.nextInt(3);
    int millis = random.nextInt(50, 5000);
    int starts = 25;

    QueryForecast.CancelledFraction fraction =
        wal.runForecast(
                Integer.toString(delay),
                List.of(TimedWalBuilder.createQuery("any", 5, relation, null, millis)))
            .forecasts()
            .get(0)
            .share();
    int cancelled = 0;
    for (int i = 0; i < starts; i++) {
      var session =
          new ReferenceStandby.Session(
              5,
              relation,
              (2 * i + 1) * (WAL_DURATION_MILLIS - Math.max(0, millis - delay)) / (2 * starts),
              millis);
      session.pinIntervalMillis = choosePinInterval(random);
      new ReferenceStandby(wal, List.of(session), delay, random).replayAll();
      cancelled += session.cancelled ? 1 : 0;
    }

    // The tolerance covers the sampling error of 25 start times.
    assertThat((double) cancelled / starts)
        .isBetween(fraction.atLeast() - 0.15, fraction.atMost() + 0.15);
  }

  @Property(tries = 200, seed = "3")
  void recommendedDelayPreventsCancellationOfASingleQuery(@ForAll long seed) {
    var random = new Random(seed);
    TimedWalBuilder wal = generateWal(random);
    var session =
        new ReferenceStandby.Session(
            5, 1, random.nextInt(500, WAL_DURATION_MILLIS - 9000), random.nextInt(50, 8000));
    session.pinIntervalMillis = choosePinInterval(random);
    List<Query> queries =
        List.of(TimedWalBuilder.createQuery("q", 5, 1, session.start, session.durationMillis));
    String remedyText = wal.runForecast("0", queries).forecasts().getFirst().remedy();
    Assume.that(remedyText != null);
    Matcher remedy =
        Pattern.compile("max_standby_streaming_delay = (\\d+)s(;|$)").matcher(remedyText);
    Assume.that(remedy.find());

    new ReferenceStandby(wal, List.of(session), 1000 * Integer.parseInt(remedy.group(1)), random)
        .replayAll();

    assertThat(session.cancelled).as("%s", wal.runForecast("0", queries).forecasts()).isFalse();
  }

  @Test
  void referenceModelRefutesAForecastThatIgnoresPins() {
    var wal = new TimedWalBuilder(true);
    wal.writeCommitsBetween(0, 1000);
    wal.vacuumIndexPage(1000, 5, 1);
    wal.writeCommitsBetween(1000, 4000);
    var session = new ReferenceStandby.Session(5, 1, 500, 3000);
    session.pinIntervalMillis = WAL_DURATION_MILLIS;

    // A query that is declared to read another relation gets the forecast without pins.
    ForecastResult forecast =
        wal.runForecast("300", List.of(TimedWalBuilder.createQuery("q", 5, 2, 500, 3000)));
    new ReferenceStandby(wal, List.of(session), 300, new Random(1)).replayAll();

    assertThat(forecast.forecasts().getFirst().verdict()).isEqualTo(Verdict.SURVIVES);
    assertThat(session.cancelled).isTrue();
  }

  /** No pin, a pin that is released and taken again, or one for the whole query. */
  private static int choosePinInterval(Random random) {
    return List.of(0, random.nextInt(1, 2500), WAL_DURATION_MILLIS).get(random.nextInt(3));
  }

  /** Generates WAL with busy and idle periods, long transactions, locks and prune records. */
  private static TimedWalBuilder generateWal(Random random) {
    var wal = new TimedWalBuilder(random.nextInt(4) > 0);
    var open = new LinkedHashMap<Integer, Integer>();
    var committed = new ArrayList<>(List.of(wal.writeTransaction(0)));
    int pause = List.of(8, 60, 600).get(random.nextInt(3));
    int meanEventIntervalMillis = List.of(20, 200, 1500, 6000).get(random.nextInt(4));
    for (int at = 1, step = 0;
        at < WAL_DURATION_MILLIS;
        step = random.nextInt(200) == 0 ? 2500 : random.nextInt(2 * pause), at += step) {
      int database = random.nextInt(5, 7);
      int relation = random.nextInt(1, 3);
      if (random.nextInt(meanEventIntervalMillis) >= step) {
        committed.add(wal.writeTransaction(at));
      } else if (random.nextInt(4) == 0) {
        for (int pageCount = random.nextInt(1, 4); pageCount > 0; pageCount--) {
          wal.vacuumIndexPage(at, database, random.nextInt(1, 3));
        }
      } else if (random.nextBoolean()) {
        wal.writePrune(
            at,
            database,
            committed.get(Math.max(0, committed.size() - 1 - random.nextInt(1 + 3000 / pause))));
      } else if (!open.containsValue(10 * database + relation)) {
        int xid = wal.beginTransaction(at);
        open.put(xid, 10 * database + relation);
        if (random.nextBoolean()) {
          wal.writeLock(at, xid, database, relation);
        }
      }
      if (!open.isEmpty() && random.nextInt(700) < step) {
        int xid = open.keySet().iterator().next();
        open.remove(xid);
        wal.commitTransaction(at, xid);
      }
    }
    open.keySet().forEach(xid -> wal.commitTransaction(WAL_DURATION_MILLIS, xid));
    wal.writeTransaction(WAL_DURATION_MILLIS);
    return wal;
  }
}

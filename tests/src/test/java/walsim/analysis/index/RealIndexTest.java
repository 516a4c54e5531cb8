package walsim.analysis.index;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import walsim.analysis.index.UncheckedIndex.Reason;
import walsim.analysis.replay.RecordedCluster;
import walsim.analysis.replay.ReplayObserver;
import walsim.analysis.replay.ReplayOptions;
import walsim.engine.Engine;
import walsim.engine.Isolation;
import walsim.engine.RecoveryConflict;
import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.error.SqlException;
import walsim.engine.page.Tid;
import walsim.engine.runtime.live.LiveRuntime;
import walsim.engine.scan.Direction;
import walsim.engine.scan.IndexDefinition;
import walsim.engine.scan.IndexDefinition.Bound;
import walsim.engine.scan.IndexRange;
import walsim.engine.scan.TableScan;
import walsim.engine.settings.Setting;
import walsim.engine.type.Datum;
import walsim.postgres.NeedsPostgres;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.wal.Lsn;
import walsim.wal.RecordType;
import walsim.wal.WalRecord;
import walsim.wal.range.RecoveryTarget;

/** Scans and verifies the undamaged B-trees of a real server. */
@NeedsPostgres
class RealIndexTest {
  private static final int CASE_COUNT = Integer.getInteger("walsim.cases", 100);
  private static final Map<String, String> ORDERS =
      Map.of(
          "mixed_plain", "a, b",
          "mixed_reversed", "a desc, b nulls first",
          "mixed_nulls_last", "a desc nulls last, b desc");

  private final IndexedCluster recorded = IndexedCluster.get();
  private final Random random = new Random(Long.getLong("walsim.seed", 1));

  /** A scan, and the query that gives its rows. */
  private record ScanCase(IndexDefinition index, IndexRange range, String sql) {}

  private RecordedCluster openCluster() {
    return RecordedCluster.open(IndexedCluster.openWal(recorded.server()), recorded.base());
  }

  @Test
  void scansReturnPostgresRowsInBothDirections() {
    try (RecordedCluster cluster = openCluster()) {
      cluster.replay(RecoveryTarget.END_OF_WAL);
      var cases = new ArrayList<ScanCase>();
      cases.add(createWholeScan(cluster, "mixed_collated", "mixed", "c collate linguistic"));
      cases.add(createWholeScan(cluster, "mixed_duplicates", "mixed", "a"));
      cases.add(createWholeScan(cluster, "deep_compressed", "deep", "k"));
      cases.add(createWholeScan(cluster, "prefixed_k", "prefixed", "k, id"));
      cases.add(createWholeScan(cluster, "hot_pkey", "hot", "id"));
      cases.add(createWholeScan(cluster, "empty_pkey", "empty", "id"));
      for (String name : ORDERS.keySet().stream().sorted().toList()) {
        for (int i = 0; i < CASE_COUNT; i++) {
          cases.add(createBoundedScan(IndexedCluster.findIndex(cluster, name)));
        }
      }
      List<String> expected =
          recorded.runSql(recorded.server(), cases.stream().map(ScanCase::sql).collect(joining()));

      for (int i = 0; i < cases.size(); i++) {
        ScanCase scan = cases.get(i);
        List<Long> tids =
            IndexedCluster.scanIndex(cluster, scan.index, scan.range, Direction.FORWARD);
        assertThat(tids.stream().map(Tid::format).collect(joining("", "=", "")))
            .as(scan.sql)
            .isEqualTo(expected.get(i));
        assertThat(IndexedCluster.scanIndex(cluster, scan.index, scan.range, Direction.BACKWARD))
            .as(scan.sql)
            .isEqualTo(tids.reversed());
      }
    }
  }

  private static ScanCase createWholeScan(
      RecordedCluster cluster, String index, String table, String order) {
    return new ScanCase(
        IndexedCluster.findIndex(cluster, index), IndexRange.ALL, formatQuery(table, order));
  }

  private static String formatQuery(String source, String order) {
    return "select concat('=', string_agg(ctid::text, '' order by %s, ctid)) from %s;\n"
        .formatted(order, source);
  }

  /** Selects zero to two equal values, and bounds on the next column. */
  private ScanCase createBoundedScan(IndexDefinition index) {
    var condition = new StringBuilder("mixed where true");
    var equalValues = new ArrayList<Datum>();
    int equalCount = random.nextInt(3);
    for (int column = 0; column < equalCount; column++) {
      equalValues.add(random.nextInt(5) == 0 ? null : createValue(column, "=", condition));
      if (equalValues.getLast() == null) {
        condition.append(column == 0 ? " and a is null" : " and b is null");
      }
    }
    IndexRange range =
        equalCount == 2
            ? index.createRange(equalValues, null, null)
            : index.createRange(
                equalValues,
                createBound(equalCount, ">", condition),
                createBound(equalCount, "<", condition));
    return new ScanCase(index, range, formatQuery(condition.toString(), ORDERS.get(index.name())));
  }

  private Bound createBound(int column, String operator, StringBuilder condition) {
    boolean inclusive = random.nextBoolean();
    return random.nextInt(3) == 0
        ? null
        : new Bound(createValue(column, operator + (inclusive ? "=" : ""), condition), inclusive);
  }

  private Datum createValue(int column, String operator, StringBuilder condition) {
    int value = column == 0 ? random.nextInt(22) : random.nextInt(-102, 102);
    condition.append(" and %s %s %d".formatted(column == 0 ? "a" : "b", operator, value));
    return Datum.ofLong(value, column == 0 ? Integer.BYTES : Long.BYTES);
  }

  @Test
  void verificationPassesAndListsWhatItLeftOut() {
    try (RecordedCluster cluster = openCluster()) {
      cluster.replay(RecoveryTarget.END_OF_WAL);

      IndexVerification result = IndexedCluster.verifyIndexes(cluster);

      assertThat(result.problems()).isEmpty();
      assertThat(result.unchecked())
          .filteredOn(index -> index.index().startsWith("public."))
          .extracting(UncheckedIndex::index, UncheckedIndex::reason)
          .containsExactlyInAnyOrder(
              tuple("public.mixed_collated", Reason.UNKNOWN_ORDER),
              tuple("public.mixed_expression", Reason.EXPRESSION),
              tuple("public.deep_compressed", Reason.EXPRESSION),
              tuple("public.mixed_partial", Reason.PARTIAL),
              tuple("public.mixed_hash", Reason.OTHER_ACCESS_METHOD));
    }
  }

  /** Verifies after every nth record of each type, where n falls as {@code walsim.cases} rises. */
  @Test
  void verificationAcceptsIncompleteSplitsAndDeletions() {
    Set<RecordType> types =
        Set.of(
            RecordType.BTREE_SPLIT_LEFT,
            RecordType.BTREE_SPLIT_RIGHT,
            RecordType.BTREE_HALF_DEAD,
            RecordType.BTREE_UNLINK);
    var recordCounts = new EnumMap<RecordType, Integer>(RecordType.class);
    int interval = Math.max(1, 10_000 / CASE_COUNT);
    try (RecordedCluster cluster = openCluster()) {
      cluster.addObserver(
          new ReplayObserver() {
            @Override
            public void onRecordEnd(WalRecord record) {
              if (types.contains(record.type())
                  && (recordCounts.merge(record.type(), 1, Integer::sum) - 1) % interval == 0) {
                assertThat(IndexedCluster.verifyIndexes(cluster).problems())
                    .as("after the record at %s", Lsn.format(record.lsn()))
                    .isEmpty();
              }
            }
          });
      cluster.replay(RecoveryTarget.END_OF_WAL);
    }
    assertThat(recordCounts.keySet()).isEqualTo(types);
  }

  @Test
  void readersFindNoViolation() {
    JsonDocument result =
        InProcessWalsim.runForJson(
            "replay", recorded.server().dataDirectory(), "--base", recorded.base(), "--readers=3");

    assertThat(result.getObjects("violations")).isEmpty();
    assertThat(result.getString("readerCheck")).isEqualTo("index-scan-matches-heap");
    assertThat(result.getLong("backwardScans")).isPositive();
  }

  @Test
  void conflictsReachOnlySessionsOfTheirDatabase() {
    var sessions = new ArrayList<Session>();
    try (RecordedCluster cluster = openWithoutStandbyDelay()) {
      Engine engine = cluster.engine();
      cluster.addObserver(
          new ReplayObserver() {
            @Override
            public void onRecordStart(WalRecord record) {
              if (sessions.isEmpty() && engine.sessions().acceptingConnections().isSet()) {
                for (String name : List.of("postgres", "dropped", "template1")) {
                  int oid = cluster.catalog().findDatabase(name).orElseThrow().oid();
                  sessions.add(engine.sessions().connect(engine, name, true, oid));
                  sessions.getLast().begin(Isolation.REPEATABLE_READ);
                  sessions.getLast().execute(Transaction::getSnapshot);
                }
              }
            }
          });
      cluster.replay(RecoveryTarget.END_OF_WAL);

      assertCancelled(sessions.get(0), RecoveryConflict.SNAPSHOT);
      assertCancelled(sessions.get(1), RecoveryConflict.DATABASE);
      sessions.get(2).commit();
    }
  }

  @Test
  void pinOfSuspendedScanConflictsWithPruning() {
    var sessions = new ArrayList<Session>();
    try (RecordedCluster cluster = openWithoutStandbyDelay()) {
      Engine engine = cluster.engine();
      cluster.addObserver(
          new ReplayObserver() {
            @Override
            public void onRecordStart(WalRecord record) {
              if (sessions.isEmpty() && prunesFirstPageOfHot(cluster, record)) {
                int database = record.getBlock(0).locator().database();
                sessions.add(engine.sessions().connect(engine, "reader", true, database));
                sessions.getFirst().begin(Isolation.REPEATABLE_READ);
                sessions
                    .getFirst()
                    .execute(transaction -> {
                      IndexDefinition index = IndexedCluster.findIndex(cluster, "hot_pkey");
                      TableScan scan =
                          IndexedCluster.openScan(
                              cluster, index, IndexRange.ALL, Direction.FORWARD);
                      transaction.registerScan(scan);
                      scan.fetch(1, (_, tid) -> assertThat(Tid.block(tid)).isZero());
                    });
              }
            }
          });
      cluster.replay(RecoveryTarget.END_OF_WAL);

      assertCancelled(sessions.getFirst(), RecoveryConflict.BUFFER_PIN);
    }
  }

  private static boolean prunesFirstPageOfHot(RecordedCluster cluster, WalRecord record) {
    return record.type() == RecordType.HEAP_PRUNE
        && record.getBlock(0).blockNumber() == 0
        && record
            .getBlock(0)
            .locator()
            .equals(IndexedCluster.findTable(cluster, "hot_pkey").locator());
  }

  private RecordedCluster openWithoutStandbyDelay() {
    return RecordedCluster.open(
        IndexedCluster.openWal(recorded.server()),
        recorded.base(),
        Lsn.NONE,
        ReplayOptions.createDefaultSettings().with(Setting.MAX_STANDBY_ARCHIVE_DELAY, "0"),
        new LiveRuntime(0, _ -> {}));
  }

  private static void assertCancelled(Session session, RecoveryConflict expected) {
    assertThatThrownBy(session::commit)
        .isInstanceOfSatisfying(
            SqlException.class, error -> assertThat(RecoveryConflict.of(error)).contains(expected));
  }
}

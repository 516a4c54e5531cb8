package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.analysis.replay.RecordedCluster;
import walsim.analysis.replay.ReplayObserver;
import walsim.analysis.replay.SelectiveReplay;
import walsim.analysis.replay.WalOpener;
import walsim.cluster.catalog.ClusterCatalog;
import walsim.cluster.catalog.CollationDefinition;
import walsim.cluster.catalog.DatabaseCatalog;
import walsim.cluster.catalog.Relation;
import walsim.wal.FileIo;
import walsim.wal.ForwardingWal;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.RelFileLocator;
import walsim.wal.WalBatch;
import walsim.wal.WalEnd;
import walsim.wal.WalRecord;
import walsim.wal.WalSource;
import walsim.wal.range.RecoveryTarget;
import walsim.wal.segment.SegmentFiles;

/**
 * Compares the replayed catalog with a real server's. {@code -Dwalsim.bin=DIR} selects the programs
 * of another PostgreSQL version.
 */
@NeedsPostgres
class RealCatalogTest {
  /** What the server saw at an LSN: inside a transaction, or with none open. */
  private record Point(boolean isCommitted, String database, long lsn, List<String> lines) {}

  private static final List<Point> POINTS = new ArrayList<>();
  private static Sandbox sandbox;
  private static PostgresClient client;
  private static Path base;
  private static ReadableWal wal;

  /** The backup has pages that are newer than its start, and than the catalog rows that it lost. */
  @BeforeAll
  static void recordHistory() {
    sandbox = new Sandbox(PostgresInstallation.getSelectedBinDirectory());
    PostgresProcess server =
        PostgresRecording.initPrimary(sandbox, "primary", "--wal-segsize=1")
            .setParameter("allow_in_place_tablespaces", "on")
            .start();
    client = new PostgresClient(sandbox, server);
    boolean hasStrategy = client.readMajorVersion() >= 15;
    client.runSql(
        """
        create tablespace spare location '';
        create database early_database;
        create table early as select generate_series(1, 300) id, 'early' body;
        create table untouched as select generate_series(1, 300) id;
        vacuum full pg_enum;
        """);
    base =
        client
            .takeBackupAround(
                "base",
                """
                alter table early add column during_backup int default 7;
                insert into untouched values (0);
                vacuum freeze;
                checkpoint;
                """)
            .dataDirectory();
    String listing = CatalogListing.QUERY.replace('\n', ' ').replace("'", "''");
    String point =
        "\\set %1$s '%2$s; select ''point|%1$s|'' || current_database() || ''|''"
            + " || pg_current_wal_insert_lsn();'\n";
    String output =
        client.runSql(
            point.formatted("committed", listing)
                + point.formatted("uncommitted", listing)
                + "\\set file_copy '%s'\n".formatted(hasStrategy ? "strategy file_copy" : "")
                + "\\set long_text '(select string_agg(md5(id || ''-'' || part), '''')"
                + " from generate_series(1, 400) part)'\n"
                + FileIo.readResource(RealCatalogTest.class, "catalog-history.sql")
                + "checkpoint;");
    var lines = new ArrayList<String>();
    for (String line : output.lines().toList()) {
      String[] fields = line.split("\\|", -1);
      if (fields[0].equals("point")) {
        POINTS.add(
            new Point(
                fields[1].equals("committed"),
                fields[2],
                Lsn.parse(fields[3]),
                List.copyOf(lines)));
        lines.clear();
      } else {
        lines.add(line);
      }
    }
    wal = WalOpener.open(List.of(server.dataDirectory()), SegmentFiles.LATEST_TIMELINE);
  }

  @AfterAll
  static void stopServer() {
    sandbox.close();
  }

  @Test
  void catalogEqualsTheServersAtEachPoint() {
    var remaining = new ArrayDeque<>(POINTS);
    try (RecordedCluster cluster = RecordedCluster.open(wal, base)) {
      cluster.restrictRedo(_ -> false);
      cluster.addObserver(
          new ReplayObserver() {
            @Override
            public void onRecordStart(WalRecord record) {
              while (!remaining.isEmpty() && remaining.peek().lsn <= record.lsn()) {
                Point point = remaining.remove();
                ClusterCatalog catalog =
                    point.isCommitted ? cluster.catalog() : cluster.getWriterCatalog();
                assertSameLines(
                    CatalogListing.describeCatalog(catalog, point.database, wal.version()), point);
              }
            }
          });
      cluster.replayInParallel(RecoveryTarget.END_OF_WAL);
    }

    assertThat(POINTS).hasSize(15);
    assertThat(remaining).isEmpty();
  }

  private static void assertSameLines(List<String> actual, Point point) {
    assertThat(actual.stream().sorted().toList())
        .as("point %d", POINTS.indexOf(point))
        .hasSameElementsAs(point.lines)
        .hasSameSizeAs(point.lines);
  }

  @Test
  void writerCatalogNamesEachHeapFileThatARowIsWrittenTo() {
    var names = new ArrayList<String>();
    try (RecordedCluster cluster = RecordedCluster.open(wal, base)) {
      cluster.addObserver(
          new ReplayObserver() {
            @Override
            public void onRecordStart(WalRecord record) {
              switch (record.type()) {
                case HEAP_INSERT, HEAP_UPDATE, HEAP_HOT_UPDATE -> {
                  ClusterCatalog catalog = cluster.getWriterCatalog();
                  RelFileLocator file = record.getBlock(0).locator();
                  names.add(
                      catalog
                          .findRelation(file)
                          .flatMap(catalog::findOwner)
                          .map(Relation::name)
                          .orElse("unknown " + file));
                }
                default -> {}
              }
            }
          });
      cluster.replay(new RecoveryTarget.AtLsn(POINTS.get(5).lsn));
    }

    assertThat(names)
        .contains("untouched", "orders", "parts_low", "parts_high", "pg_attribute")
        .noneMatch(name -> name.startsWith("unknown") || name.startsWith("pg_toast"));
  }

  /** {@code published} had another name when it was loaded, so its first pass is insufficient. */
  @ParameterizedTest
  @CsvSource({
    "postgres, store.orders, 1",
    "postgres, store.parts, 1",
    "postgres, public.early, 1",
    "copied, public.early, 1",
    "postgres, public.published, 2",
    "copied, public.published, 2"
  })
  void selectiveReplayRecoversTheTableAndSkipsOthers(String database, String table, int passCount) {
    String name = table.substring(table.indexOf('.') + 1);
    var readCount = new AtomicInteger();
    var countingWal =
        new ForwardingWal(wal) {
          @Override
          protected WalSource decorate(WalSource source) {
            return new WalSource() {
              @Override
              public WalBatch poll() {
                return source.poll();
              }

              @Override
              public WalEnd describeEnd(long endLsn) {
                readCount.incrementAndGet();
                return source.describeEnd(endLsn);
              }

              @Override
              public void close() {
                source.close();
              }
            };
          }
        };
    try (RecordedCluster cluster =
        SelectiveReplay.run(
            countingWal,
            base,
            RecoveryTarget.END_OF_WAL,
            relation -> relation.name().equals(name),
            replayed -> CatalogListing.findTables(replayed, database, name))) {
      assertThat(CatalogListing.readRows(cluster, database, name))
          .isNotEmpty()
          .isEqualTo(
              client
                  .runSql("\\connect %s\ntable %s".formatted(database, table))
                  .lines()
                  .sorted()
                  .toList());
      Relation untouched = CatalogListing.findTables(cluster, database, "untouched").getFirst();
      assertThat(cluster.isStale(untouched.requireLocator())).isTrue();
    }
    assertThat(readCount).hasValue(passCount);
  }

  @Test
  void defaultCollationHasTheDatabasesLocale() {
    try (RecordedCluster cluster = RecordedCluster.open(wal, base)) {
      cluster.replay(new RecoveryTarget.AtLsn(POINTS.getFirst().lsn));
      DatabaseCatalog catalog = openPostgresDatabase(cluster.catalog());

      assertThat(catalog.getCollation(CollationDefinition.DEFAULT_OID))
          .isEqualTo(new CollationDefinition(100, "default", 'c', "C", true));
      assertThat(catalog.findCollations("POSIX"))
          .containsExactly(new CollationDefinition(951, "POSIX", 'c', "POSIX", true));
    }
  }

  private static DatabaseCatalog openPostgresDatabase(ClusterCatalog catalog) {
    return catalog.open(catalog.findDatabase("postgres").orElseThrow());
  }

  @Test
  void damagedRelationMapIsRefused() {
    try (RecordedCluster cluster = RecordedCluster.open(wal, base)) {
      byte[] map = cluster.engine().disk().readAll("global/pg_filenode.map");
      map[12] ^= 1;
      cluster.engine().disk().replace("global/pg_filenode.map", map);

      assertThatThrownBy(() -> cluster.catalog().listDatabases())
          .isInstanceOf(InputException.class)
          .hasMessageContaining("global/pg_filenode.map has an incorrect checksum");
    }
  }
}

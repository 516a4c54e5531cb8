package walsim.analysis.index;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import walsim.analysis.replay.RecordedCluster;
import walsim.engine.error.SqlException;
import walsim.engine.scan.Direction;
import walsim.engine.scan.IndexRange;
import walsim.postgres.NeedsPostgres;
import walsim.postgres.PostgresProcess;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.range.RecoveryTarget;

/**
 * Damages many copies of one index in a real cluster, and compares walsim's verdicts with
 * amcheck's.
 */
@NeedsPostgres
class DamagedIndexTest {
  private static final List<String> RANDOM_NAMES =
      IntStream.range(0, Integer.getInteger("walsim.cases", 40))
          .mapToObj(number -> "random_" + number)
          .toList();

  private static PostgresProcess server;
  private static RecordedCluster cluster;
  private static Map<String, IndexProblem.Kind> problemKinds;

  @BeforeAll
  static void damageIndexes() {
    IndexedCluster recorded = IndexedCluster.get();
    server = recorded.copyBase("damaged-indexes");
    var names = new ArrayList<String>();
    var script =
        new StringBuilder(
            """
            create extension amcheck;
            create table victim as
            select rpad(lpad(i::text, 4, '0'), 300, '.') k from generate_series(1, 400) i;
            create function run_amcheck(index regclass) returns text language plpgsql as $$
            begin perform bt_index_parent_check(index, true); return 'passed';
            exception when others then return sqlerrm; end $$;
            create table numbers as select generate_series(1, 1000) id;
            create index swapped_integers on numbers (id desc) with (fillfactor = 10);
            create index intact on victim (k) with (fillfactor = 50);
            """);
    for (IndexDamage damage : IndexDamage.values()) {
      names.add(getName(damage));
    }
    names.addAll(RANDOM_NAMES);
    for (String name : names) {
      script.append(
          "create index %1$s on victim (k) with (fillfactor = 50); select pg_relation_filepath('%1$s');\n"
              .formatted(name));
    }
    script.append("select pg_relation_filepath('swapped_integers');");
    List<String> paths = recorded.runSql(server, script.toString());
    var random = new Random(Long.getLong("walsim.seed", 1));
    for (String name : RANDOM_NAMES) {
      editFile(paths.get(names.indexOf(name)), file -> IndexDamage.applyRandomDamage(file, random));
    }
    for (IndexDamage damage : IndexDamage.values()) {
      editFile(paths.get(names.indexOf(getName(damage))), damage::applyTo);
    }
    editFile(paths.getLast(), IndexDamage.SWAPPED_ENTRIES::applyTo);
    // amcheck starts the server, so walsim reads a copy.
    PostgresProcess copy = server.copy("damaged-indexes-copy");
    cluster = RecordedCluster.open(IndexedCluster.openWal(copy), copy.dataDirectory());
    cluster.replay(RecoveryTarget.END_OF_WAL);
    problemKinds =
        IndexedCluster.verifyIndexes(cluster).problems().stream()
            .collect(toMap(problem -> problem.index().replace("public.", ""), IndexProblem::kind));
  }

  @AfterAll
  static void closeCluster() {
    cluster.close();
  }

  private static String getName(IndexDamage damage) {
    return damage.name().toLowerCase(Locale.ROOT);
  }

  private static void editFile(String path, Consumer<ByteBuffer> edit) {
    Path file = server.dataDirectory().resolve(path);
    byte[] bytes = FileIo.call(() -> Files.readAllBytes(file));
    edit.accept(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN));
    FileIo.run(() -> Files.write(file, bytes));
  }

  @Test
  void verificationAndAmcheckRejectEachDamage() {
    var script = new StringBuilder("select run_amcheck('intact');");
    for (IndexDamage damage : IndexDamage.values()) {
      assertThat(problemKinds).containsEntry(getName(damage), damage.expectedKind);
      script.append("select run_amcheck('%s');".formatted(getName(damage)));
    }
    List<String> verdicts = IndexedCluster.get().runSql(server, script.toString());

    assertThat(problemKinds)
        .containsEntry("swapped_integers", IndexProblem.Kind.KEY_ORDER)
        .doesNotContainKey("intact");
    assertThat(verdicts.getFirst()).isEqualTo("passed");
    assertThat(verdicts.subList(1, verdicts.size())).doesNotContain("passed");
  }

  /** Random damage can crash the server, so each index gets its own start. */
  @Test
  @EnabledIfSystemProperty(named = "walsim.cases", matches = ".*")
  void amcheckAcceptsEachRandomDamageThatVerificationAccepts() {
    var overlooked = new ArrayList<String>();
    for (String name : RANDOM_NAMES) {
      String verdict = problemKinds.containsKey(name) ? "passed" : runAmcheck(name);
      if (!verdict.equals("passed")) {
        overlooked.add(verdict);
      }
    }
    assertThat(overlooked).isEmpty();
  }

  private static String runAmcheck(String name) {
    try {
      return IndexedCluster.get().runSql(server, "select run_amcheck('" + name + "')").getFirst();
    } catch (InputException e) {
      return name + ": " + e.getMessage();
    }
  }

  @Test
  void scanOfRandomDamageFailsWithSqlErrorOrElseIsRightIfVerified() {
    List<Long> expected = scanIndex("intact", Direction.FORWARD);
    for (String name : RANDOM_NAMES) {
      for (Direction direction : Direction.values()) {
        if (!problemKinds.containsKey(name)) {
          assertThat(scanIndex(name, direction))
              .as(name)
              .isEqualTo(direction == Direction.FORWARD ? expected : expected.reversed());
        } else {
          Throwable error = catchThrowable(() -> scanIndex(name, direction));
          // The base refuses a page with an invalid header when the page is read.
          assertThat(
                  error == null || error instanceof SqlException || error instanceof InputException)
              .as(name + ": " + error)
              .isTrue();
        }
      }
    }
  }

  @Test
  void scanOfCycleFails() {
    assertThatThrownBy(() -> scanIndex(getName(IndexDamage.LINKS_FORM_CYCLE), Direction.FORWARD))
        .isInstanceOf(SqlException.class)
        .hasMessageContaining("contains a cycle of links");
  }

  private static List<Long> scanIndex(String name, Direction direction) {
    return IndexedCluster.scanIndex(
        cluster, IndexedCluster.findIndex(cluster, name), IndexRange.ALL, direction);
  }

  @Test
  void readersReportDamagedIndexes() {
    IndexedCluster recorded = IndexedCluster.get();
    Path directory = recorded.sandbox().directory().resolve("damaged-indexes-copy");

    CommandResult result =
        InProcessWalsim.run("replay", directory, "--base", directory, "--readers=1", "--json");

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(JsonDocument.parse(result.out()).getObjects("violations"))
        .extracting(
            violation -> violation.getString("check") + ": " + violation.getString("message"))
        .noneMatch(line -> line.contains("intact"))
        .anyMatch(
            line -> line.matches("index-scan-matches-heap: .*lost_entry .* lacks 1 of the rows.*"))
        .anyMatch(line ->
            line.matches("index-scan-matches-heap: .*swapped_entries .* against the order.*"))
        .anyMatch(line -> line.matches("no-unexpected-error: .*could not find left sibling.*"));
  }
}

package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.wal.FileIo;

/**
 * Runs {@code divergence} after real failovers. The expected results come from restarting the old
 * primary. {@code -Dwalsim.cases=20} runs more seeds.
 */
@NeedsPostgres
class DivergenceTest {
  /** The new primary's own changes. Their rows are those with the writer {@code new}. */
  private static final String SUCCESSOR_LOAD =
      """
      update accounts set balance = -1, writer = 'new' where id % 4 = 0;
      update documents set writer = 'new' where id % 5 = 0;
      insert into tickets select max(id) + 2, 'new' from tickets having count(*) > 0;
      """;

  private static final List<String> KEYED_TABLES =
      List.of("ledger", "accounts", "documents", "tickets", "transfers");

  private static Sandbox sandbox;
  private static PostgresProcess template;

  @BeforeAll
  static void createTemplate() {
    sandbox = new Sandbox(PostgresInstallation.getSelectedBinDirectory());
    template = StagedFailover.createTemplate(sandbox);
  }

  @AfterAll
  static void stopServers() {
    sandbox.close();
  }

  static LongStream listSeeds() {
    long first = Long.getLong("walsim.seed", 1);
    return LongStream.range(first, first + Integer.getInteger("walsim.cases", 2));
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void listsTheLostCommitsAndRestoresTheirRows(long seed) throws IOException {
    StagedFailover failover = StagedFailover.stage(sandbox, template, seed);
    Path oldDirectory = failover.oldPrimary().dataDirectory();
    Path newDirectory = failover.newPrimary().dataDirectory();
    var successor = new PostgresClient(sandbox, failover.newPrimary());
    successor.runSql(SUCCESSOR_LOAD);
    // In some seeds, the script must find the conflicts when it runs.
    boolean hasNewWal = seed % 4 != 2;
    if (!hasNewWal) {
      successor.runSql(
          "alter system set wal_keep_size = 0; alter system set archive_mode = off; select pg_switch_wal();");
      failover.newPrimary().stop();
      failover.newPrimary().start();
      successor.runSql(
          "checkpoint; select pg_switch_wal(); checkpoint; select pg_switch_wal(); checkpoint");
    }
    Path script = sandbox.directory().resolve("lost-" + seed + ".sql");

    JsonDocument result = runDivergence(oldDirectory, newDirectory, "--sql", script);
    JsonDocument withBase = runDivergence(oldDirectory, newDirectory, "--base", failover.base());

    var restarted =
        new PostgresClient(
            sandbox, failover.oldPrimary().setParameter("archive_mode", "off").start());
    Set<Long> lostXids = readLedger(restarted);
    assertThat(lostXids).containsAll(failover.acknowledgedXids());
    lostXids.removeAll(readLedger(successor));
    assertThat(listXids(result, "committed"))
        .hasSizeGreaterThan(10)
        .containsExactlyInAnyOrderElementsOf(lostXids);
    assertThat(listXids(result, "prepared"))
        .containsExactly(
            Long.valueOf(restarted.runSql("select transaction from pg_prepared_xacts")));
    assertThat(result.getString("forkLsn"))
        .isEqualTo(
            Files.readString(newDirectory.resolve("pg_wal/00000002.history"))
                .split("\t", -1)[1]
                .replaceAll("/0*(?=.)", "/"));
    assertThat(result.getBoolean("rewindNeeded")).isTrue();
    assertThat(result.getObjects("preparedToFinish"))
        .extracting(prepared ->
            prepared.getString("gid")
                + " "
                + prepared.getString("oldOutcome")
                + " "
                + prepared.getString("newOutcome"))
        .containsExactly(
            "to commit committed prepared",
            "to roll back aborted prepared",
            "disputed committed aborted");
    assertThat(describeLost(result)).isEqualTo(describeLost(withBase));
    assertThat(describeLost(withBase))
        .anyMatch(line -> line.contains("table=public.expired") && line.contains("truncated=true"));
    assertScriptRestoresRows(script, result.getObject("script"), hasNewWal, restarted, successor);

    failover.oldPrimary().crash();
    failover.newPrimary().stop();
    if (!failover.isCrash()) {
      JsonDocument archived =
          runDivergence(failover.archive(), failover.archive(), "--base", failover.base());
      assertThat(describeLost(withBase)).containsAll(describeLost(archived));
      assertThat(listXids(archived, "committed"))
          .containsAll(lostXids.stream().filter(failover.acknowledgedXids()::contains).toList());
      assertThat(archived.getBoolean("complete")).isFalse();
    }
    List.of(oldDirectory, newDirectory, failover.archive()).forEach(FileIo::deleteTree);
  }

  private static void assertScriptRestoresRows(
      Path script,
      JsonDocument counts,
      boolean hasNewWal,
      PostgresClient old,
      PostgresClient successor)
      throws IOException {
    var expected = new TreeMap<String, String>(readKeyedRows(old));
    readKeyedRows(successor)
        .forEach((key, row) -> {
          if (row.endsWith("|new")) {
            expected.put(key, row);
          }
        });
    assertThat(Files.getPosixFilePermissions(script))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    String text = Files.readString(script);

    String output = successor.runSql(text);

    assertThat(readKeyedRows(successor)).isEqualTo(expected);
    String visits = "select md5(string_agg(v::text, '' order by v::text)) from \"Visits; $$\" v";
    assertThat(successor.runSql(visits)).isEqualTo(old.runSql(visits));
    assertThat(successor.runSql("select count(*) from pg_prepared_xacts")).isEqualTo("0");
    assertThat(
            successor.runSql(
                "select nextval('tickets_id_seq') > (select max(id) from tickets where writer = 'old') is not false"))
        .isEqualTo("t");
    assertThat(text).containsPattern("-- NOT REPEATED: .* truncates table public.expired");
    assertThat(counts.has("uncheckedReason")).isEqualTo(!hasNewWal);
    assertThat(text.lines().filter(line -> line.startsWith("-- CONFLICT")).count())
        .isEqualTo(counts.getLong("conflictCount"));
    if (hasNewWal) {
      assertThat(output).as("conflicts that were not marked").doesNotContain("WARNING");
    }
  }

  private static JsonDocument runDivergence(Object... arguments) {
    var commandLine = new ArrayList<Object>(List.of("divergence", "--json"));
    commandLine.addAll(List.of(arguments));
    CommandResult result = InProcessWalsim.run(commandLine.toArray());
    assertThat(result.exitCode()).as(result.err()).isEqualTo(1);
    return JsonDocument.parse(result.out());
  }

  private static List<Long> listXids(JsonDocument result, String outcome) {
    return result.getObjects("lost").stream()
        .filter(lost -> lost.getString("outcome").equals(outcome))
        .map(lost -> lost.getLong("xid"))
        .toList();
  }

  /** Only a base has the rows that a truncate removed. */
  private static List<String> describeLost(JsonDocument result) {
    return result.getObjects("lost").stream()
        .map(lost -> lost.fields().toString().replaceAll("(, )?removedRows=\\w+", ""))
        .toList();
  }

  private static Set<Long> readLedger(PostgresClient client) {
    return client
        .runSql("select xid from ledger")
        .lines()
        .map(Long::valueOf)
        .collect(Collectors.toCollection(HashSet::new));
  }

  /** Returns each row by its table and its first column. */
  private static Map<String, String> readKeyedRows(PostgresClient client) {
    var rows = new TreeMap<String, String>();
    String query =
        KEYED_TABLES.stream()
            .map("select '%1$s', * from %1$s;"::formatted)
            .collect(Collectors.joining());
    for (String row : client.runSql(query).lines().toList()) {
      rows.put(
          row.replaceAll("^(\\w+\\|[^|]*).*", "$1"),
          row.replaceAll("(\\w{32})\\w{1000,}(\\w{32})", "$1$2"));
    }
    return rows;
  }

  /** The old primary's checkpoints have written its later pages, and deleted the dropped files. */
  @Test
  void oldFilesGiveTheSameChangesAsABaseAcrossDdl() throws IOException {
    PostgresProcess oldPrimary = template.copy("ddl-old").start();
    PostgresProcess newPrimary = template.copy("ddl-new").enableStandbyMode().start();
    new PostgresClient(sandbox, newPrimary).runSql("select pg_promote()");
    newPrimary.crash();
    new PostgresClient(sandbox, oldPrimary)
        .runSql(
            """
            update accounts set balance = 1 where id = 1;
            begin; lock accounts; insert into accounts values (300, 0, 'before');
            alter table accounts add column added int default 5, drop column writer;
            insert into accounts values (301, 0, 6); commit;
            alter table accounts rename to renamed;
            delete from documents where id < 50;
            vacuum documents;
            checkpoint;
            select format('create table created_%s as select make_body(%1$s)', n) from generate_series(1, 40) n \\gexec
            delete from expired where id = 1;
            drop table expired;
            update renamed set added = 7 where id = 2;
            vacuum full renamed;
            delete from renamed where id = 3;
            vacuum freeze;
            """);
    oldPrimary.stop();
    Path[] scripts = {
      sandbox.directory().resolve("files.sql"), sandbox.directory().resolve("base.sql")
    };
    Path oldDirectory = oldPrimary.dataDirectory();
    Path newDirectory = newPrimary.dataDirectory();
    Path report = sandbox.directory().resolve("report.html");

    JsonDocument result =
        runDivergence(oldDirectory, newDirectory, "--sql", scripts[0], "--report", report);
    JsonDocument withBase =
        runDivergence(
            oldDirectory, newDirectory, "--sql", scripts[1], "--base", template.dataDirectory());

    assertThat(describeLost(result)).isEqualTo(describeLost(withBase));
    assertThat(result.getObjects("lost")).noneMatch(lost -> lost.has("unknownReason"));
    assertThat(Files.readString(scripts[0]))
        .isEqualTo(Files.readString(scripts[1]))
        .contains("VALUES ('300', '0.00', 'before')", "drops table public.expired");
    assertThat(Files.readString(report)).contains("postgres.public.renamed", "lost commit");
    assertThat(runDivergence(oldDirectory.resolve("pg_wal"), newDirectory).getObjects("lost"))
        .hasSameSizeAs(result.getObjects("lost"))
        .allMatch(
            lost -> !lost.has("tables") && lost.getString("unknownReason").contains("--base"));
  }

  @Test
  void scriptSkipsTheRowsThatDependOnAConflict() throws IOException {
    PostgresProcess oldPrimary = template.copy("related-old").start();
    PostgresProcess newPrimary = template.copy("related-new").enableStandbyMode().start();
    var successor = new PostgresClient(sandbox, newPrimary);
    successor.runSql(
        """
        select pg_promote();
        insert into customers values (10, 'new'), (20, 'taken');
        delete from customers where id = 1;
        insert into orders values (-1, 2);
        drop table expired;
        """);
    new PostgresClient(sandbox, oldPrimary)
        .runSql(
            """
            insert into customers values (10, 'same id'), (11, 'taken'), (12, 'restored');
            insert into orders (customer) values (10), (11), (1), (12);
            delete from customers where id in (2, 3);
            insert into expired values (0);
            create role lost_role;
            """);
    oldPrimary.crash();
    Path script = sandbox.directory().resolve("related.sql");

    JsonDocument result =
        runDivergence(oldPrimary.dataDirectory(), newPrimary.dataDirectory(), "--sql", script);

    assertThat(result.getObject("script").getLong("conflictCount")).isEqualTo(8);
    assertThat(Files.readString(script)).containsPattern("-- NOT REPEATED: .* changes pg_authid");
    assertThat(successor.runSql(Files.readString(script))).doesNotContain("WARNING");
    assertThat(successor.runSql("table customers order by id").lines())
        .containsExactly("2|b", "10|new", "12|restored", "20|taken");
    assertThat(successor.runSql("table orders order by id").lines())
        .containsExactly("-2|2", "-1|2", "4|12");
    assertThat(successor.runSql("select nextval('order_ids')")).isEqualTo("5");
    newPrimary.crash();
  }

  @Test
  void switchoverLosesNothingAndNeedsNoRewind() {
    PostgresProcess oldPrimary = template.copy("switchover-old");
    PostgresProcess newPrimary = template.copy("switchover-new").enableStandbyMode().start();
    new PostgresClient(sandbox, newPrimary)
        .runSql("select pg_promote(); insert into transfers values ('new')");
    Path oldDirectory = oldPrimary.dataDirectory();
    Path newDirectory = newPrimary.dataDirectory();

    assertThat(InProcessWalsim.run("divergence", oldDirectory, newDirectory).assertSuccess().out())
        .contains("Lost        nothing", "pg_rewind   not needed");
    assertRefused(newDirectory, oldDirectory, "give the old primary first");
    assertRefused(oldDirectory, template.dataDirectory(), "no promotion separates them");
    oldPrimary.start();
    assertRefused(oldDirectory, newDirectory, "is running");
    oldPrimary.crash();
    newPrimary.crash();
  }

  private static void assertRefused(Path oldPrimary, Path newPrimary, String message) {
    CommandResult result = InProcessWalsim.run("divergence", oldPrimary, newPrimary);
    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains(message);
  }
}

package walsim.postgres;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.wal.FileIo;

/** Checks the names in {@code dump} and {@code replay}, and the groups of {@code dump --stats}. */
@NeedsPostgres
class NamesAndGroupsTest {
  /** Each output line is a key and a value that the server reports. */
  private static final String LOAD =
      """
      insert into early values (1), (2);
      alter table early rename to late;
      insert into late values (3);
      vacuum full late;
      insert into late values (4), (5), (6), (7);
      begin;
        create table "x<b>\u001b[2J\u202e""\" (id int primary key, body text);
        insert into "x<b>\u001b[2J\u202e""\" select n, (select string_agg(md5(n || '.' || i), '')
          from generate_series(1, 300) i) from generate_series(1, 300) n;
        select 'bulk', pg_current_xact_id();
      commit;
      begin; create table aborted (n int); insert into aborted values (1); rollback;
      create schema a; create table a.late (n int); insert into a.late values (1);
      alter schema a rename to b; insert into b.late values (2), (3);
      begin;
        select 'nested', pg_current_xact_id();
        do $$ begin for i in 1..100 loop
          begin insert into nested values (i); exception when others then end;
        end loop; end $$;
      prepare transaction 'nested';
      commit prepared 'nested';
      create database copied; drop database copied;
      begin; lock dropped; prepare transaction 'slow';
      insert into nested values (0);
      commit prepared 'slow';
      drop table dropped;
      begin; lock b.late; prepare transaction 'held';
      """;

  private static final String HOSTILE_NAME = "postgres.public.\"x<b>\u001b[2J\u202e\"\"\"";
  private static final Pattern WALDUMP_LINE =
      Pattern.compile(
          "len \\(rec/tot\\): +(\\d+)/ *(\\d+), tx:.*?(?:blkref #\\d+: rel (\\S+).*)?$");

  private static final Map<String, String> serverValues = new HashMap<>();
  private static Sandbox sandbox;
  private static PostgresRecording recording;

  @BeforeAll
  static void recordLoad() {
    sandbox = new Sandbox(PostgresInstallation.getSelectedBinDirectory());
    recording =
        PostgresRecording.record(
            sandbox,
            "names",
            Map.of(),
            client ->
                client.runSql(
                    "create table early (n int); create table nested (n int);"
                        + "create table dropped (n int); create table unused (n int)"),
            PostgresClient::takeBackupByCopy,
            client ->
                client
                    .runSql(LOAD)
                    .lines()
                    .forEach(line ->
                        serverValues.put(line.split("\\|", 2)[0], line.split("\\|", 2)[1])));
  }

  @AfterAll
  static void closeSandbox() {
    sandbox.close();
  }

  @Test
  void insertsHaveTheNameThatTheirTableHadThen() {
    Map<String, Long> insertCounts = new HashMap<>();
    for (JsonDocument record : listRecords("--rmgr=Heap")) {
      String name = record.getObjects("blocks").getFirst().getString("name");
      if (record.getString("type").startsWith("INSERT") && !name.contains(".pg_")) {
        insertCounts.merge(name, 1L, Long::sum);
      }
    }

    assertThat(insertCounts)
        .isEqualTo(
            Map.of(
                "postgres.public.early",
                2L,
                "postgres.public.late",
                5L,
                HOSTILE_NAME,
                300L,
                "postgres.public.aborted",
                1L,
                "postgres.a.late",
                1L,
                "postgres.b.late",
                2L,
                "postgres.public.nested",
                101L));
  }

  @Test
  void noFileOrRelationKeepsItsNumber() {
    assertThat(runWithBase("dump").assertSuccess().out())
        .doesNotContainPattern("(rel|relcache|db|dbid) [1-9]|base/\\d|1663/\\d")
        .contains("rels: postgres.public.dropped", "DROP dir 1663/copied");
  }

  @Test
  void namesAreEscapedInTextJsonAndHtml(@TempDir Path directory) {
    Path page = directory.resolve("replay.html");
    runWithBase("replay", "--report", page).assertSuccess();
    String html = FileIo.call(() -> Files.readString(page));

    for (String output :
        List.of(
            runWithBase("dump").out(),
            runWithBase("dump", "--json").out(),
            runWithBase("dump", "--stats", "--by=relation").out(),
            runWithBase("dump", "--stats", "--by=transaction", "--json").out(),
            html)) {
      assertThat(output).contains("[2J\\u202e").doesNotContain("\u001b", "\u202e");
    }
    assertThat(html)
        .doesNotContain("x<b>")
        .containsPattern("(?s)All WAL.{0,300}?<div>postgres.public.&quot;x&lt;b&gt;")
        .containsPattern("(?s)Peaks of AccessExclusiveLocks.*&quot;: 4 locks");
  }

  @ParameterizedTest
  @ValueSource(strings = {"early", "PUBLIC.late", "postgres.public.\"late\""})
  void relationFilterFollowsRenamesAndRewrites(String name) {
    assertThat(listRecords("--rmgr=Heap", "--relation", name))
        .filteredOn(record -> record.getString("type").startsWith("INSERT"))
        .hasSize(7);
  }

  @Test
  void relationFilterRefusesAnAmbiguousOrUnknownName() {
    assertThat(runWithBase("dump", "-R", "late").err())
        .contains("postgres.b.late or postgres.public.late");
    assertThat(runWithBase("dump", "-R", "missing").err()).contains("there is no relation missing");
    assertThat(runWithBase("dump", "-R", "a.\"b").err()).contains("is not a name");
    assertThat(listRecords("-R", "unused")).isEmpty();
  }

  @Test
  void replayNamesTheLocksOfDroppedAndRemainingTables() {
    JsonDocument replay = JsonDocument.parse(runWithBase("replay", "--json").out());

    assertThat(replay.getObject("longestLock").getString("relationName"))
        .isEqualTo("postgres.public.dropped");
    assertThat(replay.getObjects("locks"))
        .extracting(lock -> lock.getString("relationName"))
        .containsExactly("postgres.b.late");
  }

  @Test
  void groupsByFileEqualThoseOfPgWaldump() {
    Map<String, Long> expected =
        recording.wal().readWaldumpLines().stream()
            .map(WALDUMP_LINE::matcher)
            .filter(Matcher::find)
            .collect(
                groupingBy(
                    line -> line.group(3) == null ? "(no relation)" : line.group(3),
                    summingLong(line -> Long.parseLong(line.group(2)))));

    JsonDocument statistics =
        InProcessWalsim.runForJson("dump", recording.wal().directory(), "--stats", "--by=relation");

    Map<String, Long> actual =
        statistics.getObjects("groups").stream()
            .collect(
                groupingBy(
                    group -> group.getString("name"),
                    summingLong(
                        group -> group.getLong("recordBytes") + group.getLong("imageBytes"))));
    assertThat(actual).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"relation", "transaction", "minute"})
  void groupsSumToTheTotalsAlsoIfSomeAreOmitted(String grouping) {
    for (String limit : List.of("2", "1000")) {
      JsonDocument statistics = readStatistics("--by", grouping, "--top", limit);

      for (String key : List.of("records", "recordBytes", "imageBytes")) {
        assertThat(statistics.getObjects("groups").stream().mapToLong(g -> g.getLong(key)).sum())
            .isEqualTo(statistics.getObject(key).sumValues());
      }
    }
  }

  @Test
  void transactionIncludesItsSubtransactions() {
    List<JsonDocument> groups =
        readStatistics("--by=transaction", "--rmgr=Heap", "--top=2").getObjects("groups");

    assertThat(groups.getFirst().getString("name")).isEqualTo(serverValues.get("bulk"));
    assertThat(groups.getFirst().getString("table")).isEqualTo(HOSTILE_NAME);
    assertThat(groups.get(2).getString("name")).isEqualTo("(other transactions)");
    assertThat(readStatistics("--by=transaction", "--rmgr=Heap").getObjects("groups"))
        .filteredOn(group -> group.getString("name").equals(serverValues.get("nested")))
        .extracting(group -> group.getLong("records") + " " + group.getString("outcome"))
        .containsExactly("100 committed");
  }

  private static JsonDocument readStatistics(Object... options) {
    Object[] all = Stream.concat(Stream.of("--stats", "--json"), Stream.of(options)).toArray();
    return JsonDocument.parse(runWithBase("dump", all).assertSuccess().out());
  }

  private static List<JsonDocument> listRecords(Object... options) {
    return runWithBase("dump", Stream.concat(Stream.of("--json"), Stream.of(options)).toArray())
        .assertSuccess()
        .out()
        .lines()
        .map(JsonDocument::parse)
        .toList();
  }

  private static CommandResult runWithBase(String command, Object... options) {
    Stream<Object> arguments =
        Stream.of(command, recording.wal().directory(), "--base", recording.base().dataDirectory());
    return InProcessWalsim.run(Stream.concat(arguments, Stream.of(options)).toArray());
  }
}

package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.commands.InputErrorAssertions.assertInputError;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import walsim.support.CommandResult;
import walsim.support.JsonDocument;

/** What {@code walsim changes} lists and refuses, on WAL of wal_level = replica. */
@NeedsPostgres
class ChangesTest {
  private static ChangeRecording recording;
  private static String startLsn;
  private static String xidBeforeBackup;
  private static String xidWithinBackup;

  /** Each test has tables of its own. Three transactions overlap the backup. */
  @BeforeAll
  static void takeBase() {
    recording = new ChangeRecording("replica");
    xidBeforeBackup =
        runSql(
            """
            create table spanning (id int, document text); create table untouched as select 1;
            alter table spanning alter column document set storage external;
            insert into spanning values (1, repeat('x', 9000));
            begin; insert into spanning values (2); select txid_current(); prepare transaction 'before';
            """);
    recording.takeBase(
        """
        insert into spanning values (3);
        begin; delete from spanning where id = 1; create table never_committed (); rollback;
        begin; delete from spanning where id = 1; prepare transaction 'within'
        """);
    xidWithinBackup = runSql("select transaction from pg_prepared_xacts where gid = 'within'");
    runSql("commit prepared 'within'; commit prepared 'before'; vacuum spanning");
    startLsn = recording.readLsn();
    runSql("create table after_start ()");
  }

  @AfterAll
  static void stopServers() {
    recording.close();
  }

  @Test
  void transactionThatWroteDuringTheBackupIsComplete() {
    CommandResult result = recording.runChanges("--xid", xidWithinBackup).assertSuccess();

    assertThat(result.out())
        .hasLineCount(1)
        .endsWith("delete public.spanning  id='1' document='" + "x".repeat(9000) + "'\n");
  }

  @Test
  void transactionThatBeganBeforeTheBaseIsRefused() {
    assertInputError(recording.runChanges("--xid", xidBeforeBackup))
        .contains("began before the base's checkpoint", "--from");
  }

  @Test
  void transactionThatBeganBeforeTheBaseIsAcceptedForOtherTables() {
    assertThat(describeChanges("--until", startLsn, "--table", "untouched")).isEmpty();
  }

  @Test
  void startsAtConsistencyAndRefusesAnEarlierStart() {
    assertThat(recording.runChanges("--before-xid", xidBeforeBackup).assertSuccess().err())
        .contains("where the base is consistent");
    assertInputError(recording.runChanges("--from", "0/1000028")).contains("use an older base");
  }

  @Test
  void transactionThatBeganBeforeFromIsComplete() {
    runSql(
        "create table early (id int); begin; insert into early values (1); prepare transaction 'p'");
    String fromLsn = recording.readLsn();
    runSql("insert into early values (2); commit prepared 'p'");

    assertThat(describeChanges("--from", fromLsn))
        .containsExactly("insert public.early {id=2}", "insert public.early {id=1}");
  }

  /** The runs of inline rows fill several batches, and each TOAST value interrupts them. */
  @Test
  void rowsOfTheFormatterThreadKeepTheirOrderAroundToastValues() {
    runSql(
        "create table batched (id int, document text); alter table batched alter document set storage external");
    String fromLsn = recording.readLsn();
    runSql(
        """
        insert into batched
        select g, repeat('x', case when g % 2500 = 0 then 9000 else 1000 end) from generate_series(1, 6000) g
        """);

    assertThat(describeChanges("--from", fromLsn))
        .containsExactlyElementsOf(
            IntStream.rangeClosed(1, 6000)
                .mapToObj(id ->
                    "insert public.batched {id=%d, document=%s}"
                        .formatted(id, "x".repeat(id % 2500 == 0 ? 9000 : 1000)))
                .toList());
  }

  @Test
  void rewritesAndDerivedRowsAreNoChanges() {
    runSql(
        """
        create table rewritten (id int primary key, document text);
        insert into rewritten select 1, string_agg(md5(g::text), '') from generate_series(1, 400) g;
        """);
    String fromLsn = recording.readLsn();
    runSql(
        """
        vacuum full rewritten; cluster rewritten using rewritten_pkey; reindex table rewritten;
        alter table rewritten alter column id type bigint;
        create materialized view derived as select id from rewritten; create unique index on derived (id);
        refresh materialized view derived;
        create unlogged table unlogged as select 1; truncate unlogged; drop table unlogged;
        vacuum full pg_class, pg_attribute, pg_enum;
        begin; truncate rewritten; rollback;
        alter table rewritten drop column document; update rewritten set id = 2;
        refresh materialized view concurrently derived; drop materialized view derived;
        """);

    assertThat(describeChanges("--from", fromLsn))
        .containsExactly("update public.rewritten {id=1} {id=2}");
  }

  @Test
  void tableOptionFollowsPartitionsAndRenames() {
    runSql(
        """
        create table staging (id int); create table events (id int) partition by list (id);
        create table events_1 partition of events for values in (1);
        insert into staging values (2); insert into events values (1);
        alter table events attach partition staging for values in (2);
        update events set id = 1 where id = 2;
        begin; alter table events_1 rename to "Old"; drop table "Old"; commit;
        """);

    assertThat(describeChanges("--from", startLsn, "--table", "public.events"))
        .containsExactly(
            "insert public.events_1 {id=1}",
            "delete public.staging {id=2}",
            "insert public.events_1 {id=1}",
            "drop public.\"Old\" 2");
    assertInputError(recording.runChanges("--from", startLsn, "--table", "event"))
        .contains("there is no logged user table \"event\"", "events");
  }

  @Test
  void databasesAreSeparateAndKeepTheirEncodings() {
    String fromLsn = recording.readLsn();
    runSql(
        """
        create table local_table (id int); create database latin encoding 'LATIN1' template template0;
        \\c latin
        create table names (name text); select pg_current_wal_insert_lsn();
        """);
    String rowsLsn = recording.readLsn();
    runSql(
        """
        insert into local_table values (1);
        \\c latin
        insert into names values (chr(233));
        """);

    assertInputError(recording.runChanges("--from", rowsLsn, "--format", "undo"))
        .contains("select one with -d");
    String undo =
        recording
            .runChanges("--from", rowsLsn, "--format", "undo", "-d", "latin")
            .assertSuccess()
            .out();
    recording.runPsql(recording.server, undo, "-d", "latin").assertSuccess();
    runSql("\\c latin\ninsert into names values ('a');\n\\c postgres\ndrop database latin");
    assertThat(describeChanges("--from", fromLsn, "-d", "latin"))
        .containsExactly(
            "insert public.names {name=é}",
            "delete public.names {name=é}",
            "insert public.names {name=a}",
            "drop public.names 1");
    assertInputError(recording.runChanges("--from", fromLsn, "-d", "latim"))
        .contains("there is no database \"latim\"");
  }

  @Test
  void rowsOfATruncateInPlaceKeepTheirToastValues() {
    String fromLsn = recording.readLsn();
    String document =
        runSql(
            """
            begin; create table reloaded (document text);
            insert into reloaded select string_agg(md5(g::text), '') from generate_series(1, 400) g;
            table reloaded; truncate reloaded; insert into reloaded values ('last'); prepare transaction 'p';
            """);
    assertThat(describeChanges("--from", fromLsn)).isEmpty();
    runSql("commit prepared 'p'");

    assertThat(describeChanges("--from", fromLsn))
        .containsExactly(
            "insert public.reloaded {document=" + document + "}",
            "truncate public.reloaded 1",
            "insert public.reloaded {document=last}");
  }

  @Test
  void changesThatACrashEndedAreNotListed() {
    runSql("create table crashed (id int)");
    String fromLsn = recording.readLsn();
    // The session ends without an abort record, after pg_switch_wal has flushed its changes.
    recording.runPsql(
        recording.server,
        """
        begin; insert into crashed values (1); alter table crashed add column phantom int;
        select pg_switch_wal();
        \\! kill -QUIT $(head -1 '%s/postmaster.pid')
        select pg_sleep(60);
        """
            .formatted(recording.server.dataDirectory()));
    recording.server.crash();
    recording.server.start();
    runSql("begin; lock crashed; insert into crashed values (2); commit");

    assertThat(recording.runChanges("--from", fromLsn).assertSuccess().out())
        .hasLineCount(1)
        .endsWith("insert public.crashed  id='2'\n");
  }

  @Test
  void listingsReportDdlThatRemovesDataWithoutRowChanges() {
    runSql(
        """
        create table logs (id int, line text) partition by list (id);
        create table logs_1 partition of logs for values in (1);
        alter table logs drop column line; alter table logs detach partition logs_1 concurrently;
        """);

    assertThat(
            recording
                .runChanges("--from", startLsn, "--table", "logs", "--summary")
                .assertSuccess()
                .err())
        .contains("changes the columns of table public.logs_1", "detaches table public.logs_1");
    assertThat(recording.runChanges("--from", startLsn, "--table", "logs").assertSuccess().err())
        .contains("detaches table public.logs_1");
  }

  @Test
  void startAfterTheEndOfWalIsRefused() {
    assertInputError(recording.runChanges("--from", "FF/0")).contains("before --from");
  }

  @Test
  void unknownTypeIsMarked() {
    runSql("create table unknown as select makeaclitem(10, 10, 'select', false) as acl, 1 as id");

    JsonDocument change =
        recording.listChanges("--from", startLsn, "--table", "unknown").getFirst();

    assertThat(change.getStrings("undecoded")).containsExactly("acl");
    assertThat(change.getObject("new").getString("acl")).startsWith("<aclitem \\x");
  }

  @Test
  void recoveryTargetOfSummaryStopsARealServerJustBeforeTheDrop() {
    runSql(
        """
        create table lost as select generate_series(1, 50) as id;
        delete from lost where id > 42; drop table lost; select pg_switch_wal();
        """);
    List<String> lines =
        recording
            .runChanges("--from", startLsn, "--table", "lost", "--summary")
            .assertSuccess()
            .out()
            .lines()
            .toList();
    assertThat(lines)
        .zipSatisfy(
            List.of("lost: 50 inserted", "lost: 8 deleted", "lost: dropped with 42 rows"),
            (line, counts) -> assertThat(line).contains(counts));

    PostgresClient restored =
        recording.restoreBase(
            Pattern.compile("recovery_target\\w*=\\w+")
                .matcher(lines.getLast())
                .results()
                .map(match -> match.group())
                .toList());

    assertThat(restored.runSql("select count(*) from lost")).isEqualTo("42");
    restored.server().stop();
  }

  private static String runSql(String sql) {
    return recording.client.runSql(sql);
  }

  private static List<String> describeChanges(Object... options) {
    return recording.listChanges(options).stream()
        .map(change ->
            List.of("operation", "table", "old", "new", "removedRows").stream()
                .filter(key -> change.fields().get(key) != null)
                .map(key -> String.valueOf(change.fields().get(key)))
                .collect(Collectors.joining(" ")))
        .toList();
  }
}

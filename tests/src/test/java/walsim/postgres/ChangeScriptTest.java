package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.commands.InputErrorAssertions.assertInputError;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.wal.FileIo;

/** Runs the scripts of {@code walsim changes} on real servers. */
@NeedsPostgres
class ChangeScriptTest {
  /** Settings under which a careless script would change its values or its meaning. */
  private static final String HOSTILE_SETTINGS =
      """
      set client_encoding = 'LATIN1';
      set datestyle = 'SQL, DMY';
      set intervalstyle = sql_standard;
      set extra_float_digits = -3;
      set timezone = 'Asia/Kathmandu';
      set array_nulls = off;
      set search_path = missing;
      select set_config(name, 'off', false) from pg_settings
        where name = 'standard_conforming_strings' and current_setting('server_version_num') < '19';
      """;

  private static ChangeRecording recording;
  private static String loadEndLsn;
  private static String tablesAfterLoad;
  private static int schemaCount;

  @BeforeAll
  static void recordLoad() {
    recording = new ChangeRecording("replica");
    recording.client.runScriptResource("changes-schema.sql");
    recording.client.runSql("create table archived as table accounts");
    recording.client.runSql("create table excluded as select 1 as id");
    recording.takeBase("");
    RandomRowLoad.run(recording, false);
    loadEndLsn = recording.readLsn();
    tablesAfterLoad = ChangeRecording.readTables(recording.client);
    recording.client.runSql("select pg_switch_wal(); create table after_load ()");
  }

  @AfterAll
  static void stopServers() {
    recording.close();
  }

  @Test
  void sqlTakesTheBaseToTheLaterRowsAndUndoTakesItBack() {
    PostgresClient copy = recording.restoreBase(List.of("recovery_target=immediate"));
    String tablesOfBase = ChangeRecording.readTables(copy);
    String sql = createScript("sql", "--until", loadEndLsn);
    String undo = createScript("undo", "--until", loadEndLsn, "--time-zone", "Europe/Paris");

    recording.runPsql(copy.server(), HOSTILE_SETTINGS + sql).assertSuccess();
    assertThat(ChangeRecording.readTables(copy))
        .isEqualTo(tablesAfterLoad)
        .isNotEqualTo(tablesOfBase);
    recording.runPsql(copy.server(), HOSTILE_SETTINGS + undo).assertSuccess();
    assertThat(ChangeRecording.readTables(copy)).isEqualTo(tablesOfBase);

    assertThat(sql + recording.runChanges("--until", loadEndLsn).assertSuccess().out())
        .doesNotContainPattern("[\\p{Cc}\\p{Cf}&&[^\\n]]");
    assertThat(recording.sandbox.directory().resolve("injected")).doesNotExist();
    copy.server().stop();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          update parent set value = 1.00 where id = 2 | does not have the expected values
          delete from parent where id = 2 | is missing
          insert into parent values (1, 0, 0) | duplicate key
          insert into parent values (9, 0, 1) | violate constraint parent_rank_key
          insert into child values (3) | violate constraint child_parent_id_fkey
          create rule r as on insert to parent do instead nothing; alter table parent enable always rule r | rule r of table
          """)
  void undoFailsAndChangesNothingAfterAConflictingChange(String conflict, String expectedError) {
    String undo =
        recordUndo(
            """
            create table parent (id int primary key, value numeric, rank int unique deferrable);
            create table child (parent_id int references parent);
            insert into parent values (1, 1, 1), (2, 2, 2);
            """,
            "delete from parent where id = 1; update parent set value = 1.0; insert into parent values (3)");
    runInSchema(conflict);
    String tables = ChangeRecording.readTables(recording.client);

    CommandResult result = recording.runPsql(recording.server, undo);

    assertThat(result.exitCode()).isEqualTo(3);
    assertThat(result.err()).contains(expectedError);
    assertThat(ChangeRecording.readTables(recording.client)).isEqualTo(tables);
  }

  @Test
  void truncatedScriptCommitsNothingEvenWithSingleTransactionOption() {
    String undo =
        recordUndo("create table t as select generate_series(1, 3) as id", "delete from t");
    String truncated = undo.substring(0, undo.indexOf("\\if"));

    assertThat(recording.runPsql(recording.server, truncated, "-1").err())
        .contains("script_is_incomplete");
    recording.runPsql(recording.server, truncated);
    assertThat(runInSchema("select count(*) from t")).isEqualTo("0");
    recording.runPsql(recording.server, undo, "-1").assertSuccess();
    assertThat(runInSchema("select count(*) from t")).isEqualTo("3");
  }

  @Test
  void undoHandlesTablesWithoutKeysAndWithoutColumns() {
    String undo =
        recordUndo(
            """
            create table numbers (id int); create table words (word text); create table empty ();
            insert into empty select from generate_series(1, 3);
            """,
            """
            insert into numbers select generate_series(1, 300); delete from empty;
            insert into words select id % 50 from numbers; insert into empty default values;
            """);

    recording.runPsql(recording.server, undo).assertSuccess();

    assertThat(undo).contains("USING btree", "USING hash");
    assertThat(
            runInSchema(
                """
                select count(*) from numbers; select count(*) from words; select count(*) from empty;
                select count(*) from pg_indexes where schemaname = current_schema
                """))
        .isEqualTo("0\n0\n3\n0");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          create table other as select 1 | creates table
          alter table t add column extra int | changes the columns of table
          alter table t drop column value | changes the columns of table
          alter table t alter column id type int using id + 1 | rewrites the rows of table
          alter table t set unlogged | rewrites the rows of table
          alter table t rename to other | renames table
          alter type color rename value 'red' to 'blue' | renames an enum label
          alter table t alter column amount type numeric | changes the columns of table
          create table p (like t) partition by list (id); alter table p attach partition t default | attaches or detaches table
          drop table t | drops table
          update t set acl = makeaclitem(10, 10, 'select', false) | does not know its type aclitem
          """)
  void scriptIsRefusedWithoutOutput(String statement, String expectedError) {
    String fromLsn =
        createSchema(
            """
            create type color as enum ('red');
            create table t (id int, value color, acl aclitem, amount numeric(5, 1));
            """);
    runInSchema("insert into t values (1, 'red'); " + statement);

    for (String format : List.of("sql", "undo")) {
      assertInputError(recording.runChanges("--from", fromLsn, "--format", format))
          .contains(expectedError);
    }
  }

  @Test
  void undoHandlesRepeatedTruncatesAndFunctionsThatNeedTheSearchPath() {
    String undo =
        recordUndo(
            """
            create function is_small(int) returns boolean language plpgsql as 'begin return abs_of($1) < 9; end';
            create function abs_of(int) returns int language sql as 'select abs($1)';
            create table t (id int check (is_small(id))); insert into t values (1);
            """,
            """
            begin; truncate t; insert into t values (2); savepoint a; truncate t; insert into t values (3);
            rollback to a; truncate t; commit;
            """);

    recording
        .runPsql(recording.server, "set search_path = test" + schemaCount + ";\n" + undo)
        .assertSuccess();

    assertThat(runInSchema("table t")).isEqualTo("1");
  }

  @Test
  void undoIgnoresUserDefinedEqualityOperatorsInTheSearchPath() {
    String undo =
        recordUndo(
            """
            create function never_equal(varchar, varchar) returns boolean language sql as 'select false';
            create operator = (leftarg = varchar, rightarg = varchar, function = never_equal);
            create table t (code varchar primary key);
            """,
            "insert into t values ('a')");

    recording
        .runPsql(recording.server, "set search_path = test" + schemaCount + ";\n" + undo)
        .assertSuccess();

    assertThat(runInSchema("select count(*) from t")).isEqualTo("0");
  }

  @Test
  void tableWhoseFileIsMissingFromTheBaseIsNotTakenForEmpty() {
    String path = recording.client.runSql("select pg_relation_filepath('excluded')");
    Path base = recording.base().dataDirectory();
    String fromLsn = recording.readLsn();
    recording.client.runSql("truncate excluded");
    Path file = base.resolve(path);
    Path moved = base.resolveSibling("excluded");
    FileIo.run(() -> Files.move(file, moved));

    CommandResult undo = recording.runChanges("--from", fromLsn, "--format", "undo");
    CommandResult query =
        InProcessWalsim.run(
            "query",
            recording.getWalDirectory(),
            "--base",
            base,
            "--until",
            fromLsn,
            "-c",
            "table excluded");
    FileIo.run(() -> Files.move(moved, file));

    assertInputError(undo).contains(path + " is missing");
    assertInputError(query).contains(path + " is missing");
  }

  @Test
  void undoInsertsTheRowsOfADroppedTableIntoItsReplacement() {
    String definition = "create table t (id int primary key, document text);";
    String fromLsn =
        createSchema(definition + "insert into t values (1, public.random_text(400)), (2, null)");
    String rows = runInSchema("select * from t order by id; drop table t");
    String undo = createScript("undo", "--from", fromLsn, "--dropped-rows");
    runInSchema(definition);

    recording.runPsql(recording.server, undo).assertSuccess();

    assertThat(runInSchema("select * from t order by id")).isEqualTo(rows);
  }

  /**
   * Without page checksums, a corrupted value may go unnoticed, but must not be a bug's exit code.
   */
  @Test
  void corruptedPagesOfTheBaseCauseAtMostAnInputError() throws IOException {
    String fromLsn = recording.readLsn();
    String[] files =
        recording
            .client
            .runSql(
                """
                select pg_relation_filepath(relation) from pg_class c
                    left join pg_index on indrelid = reltoastrelid,
                  unnest(array[c.oid, reltoastrelid, indexrelid]) relation where relname = 'archived';
                truncate archived;
                """)
            .split("\n", -1);
    var random = new Random(Long.getLong("walsim.seed", 1));
    int errorCount = 0;
    for (int i = 0; i < Integer.getInteger("walsim.corruptions", 12); i++) {
      Path file = recording.base().dataDirectory().resolve(files[i % files.length]);
      byte[] original = Files.readAllBytes(file);
      byte[] corrupted = original.clone();
      for (int count = 1 << random.nextInt(12); count > 0; count--) {
        corrupted[random.nextInt(corrupted.length)] = (byte) random.nextInt();
      }
      Files.write(file, corrupted);
      CommandResult result =
          recording.runChanges("--from", fromLsn, "--table", "archived", "--format", "undo");
      Files.write(file, original);
      assertThat(result.exitCode()).as(result.err()).isIn(0, 2);
      errorCount += result.exitCode() == 2 ? 1 : 0;
    }
    assertThat(errorCount).isPositive();
  }

  private static String createScript(String format, String... options) {
    var arguments = new ArrayList<>(List.of("--format", format));
    arguments.addAll(List.of(options));
    return recording.runChanges(arguments.toArray()).assertSuccess().out();
  }

  private static String recordUndo(String setup, String changes) {
    String fromLsn = createSchema(setup);
    runInSchema(changes);
    return createScript("undo", "--from", fromLsn);
  }

  /** Runs {@code setup} in a new schema, and returns the LSN after it. */
  private static String createSchema(String setup) {
    schemaCount++;
    return runInSchema(
        "create schema test" + schemaCount + ";" + setup + "; select pg_current_wal_insert_lsn()");
  }

  private static String runInSchema(String sql) {
    return recording.client.runSql("set search_path = test" + schemaCount + ";" + sql);
  }
}

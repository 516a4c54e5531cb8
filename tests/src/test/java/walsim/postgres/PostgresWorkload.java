package walsim.postgres;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Loads on a real primary. Each is recorded once, and kept until the JVM ends. */
@SuppressWarnings("ImmutableEnumChecker")
enum PostgresWorkload {
  /** Without full-page images, so that every page comes from the base. */
  PGBENCH(
      Map.of(),
      client -> client.runPgbench("-i"),
      client -> {
        client.runSql("alter system set full_page_writes = off; select pg_reload_conf()");
        client.runPgbench("-c 4 -t 3000 --random-seed 1");
      }),
  DELETE_AND_VACUUM(Map.of(), _ -> {}, PostgresWorkload::deleteAndVacuum),
  /** Records and hints that only these settings give, and databases that come and go. */
  LOGICAL_WITH_HINTS(
      Map.of("wal_level", "logical", "wal_log_hints", "on"),
      _ -> {},
      client -> {
        deleteAndVacuum(client);
        client.runSql(
            """
            truncate loaded restart identity cascade;
            set allow_in_place_tablespaces = on;
            create tablespace space location '';
            drop tablespace space;
            create database copied template postgres strategy file_copy;
            create database logged strategy wal_log;
            create database dropped strategy file_copy;
            drop database dropped;
            vacuum full pg_class;
            select pg_create_restore_point('point'), pg_logical_emit_message(true, 'prefix', '');
            \\connect copied
            delete from versions where id % 2 = 0;
            """);
      }),
  /** Page images in each compression. */
  COMPRESSED(
      Map.of("wal_log_hints", "on"),
      client -> client.runPgbench("-i"),
      client -> {
        for (String method : List.of("pglz", "lz4", "zstd")) {
          client.runSql(
              "alter system set wal_compression = "
                  + method
                  + "; select pg_reload_conf(); checkpoint");
          client.runPgbench("-t 700 --random-seed 1");
        }
      }),

  /** Each record carries an image of the pages that it leaves. */
  CHECKED(
      Map.of("wal_consistency_checking", "heap,heap2,btree,sequence"),
      _ -> {},
      client -> {
        deleteAndVacuum(client);
        client.runPgbench("-i -I dtp");
        client.runSql(
            """
            insert into pgbench_branches values (1, 0);
            insert into pgbench_tellers select generate_series(1, 10), 1, 0;
            """);
        client.runPgbench("-t 300 --random-seed 1");
      });

  static final Sandbox SANDBOX = new Sandbox(PostgresInstallation.getBinDirectory());

  private final Map<String, String> settings;
  private final Consumer<PostgresClient> prepare;
  private final Consumer<PostgresClient> load;
  private PostgresRecording recorded;

  PostgresWorkload(
      Map<String, String> settings,
      Consumer<PostgresClient> prepare,
      Consumer<PostgresClient> load) {
    this.settings = settings;
    this.prepare = prepare;
    this.load = load;
  }

  synchronized PostgresRecording getRecording() {
    if (recorded == null) {
      recorded = PostgresRecording.record(SANDBOX, name(), settings, prepare, load);
    }
    return recorded;
  }

  private static void deleteAndVacuum(PostgresClient client) {
    client.runScriptResource("delete-and-vacuum.sql");
  }
}

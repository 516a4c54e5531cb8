package walsim.postgres;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import walsim.engine.runtime.live.Processes;

/**
 * Seeded transactions on the tables of {@code changes-schema.sql}, run by concurrent sessions. A
 * statement may fail, as by a duplicate key or a lock timeout, and then its transaction aborts.
 */
final class RandomRowLoad {
  private static final long SEED = Long.getLong("walsim.seed", 1);
  private static final int TRANSACTION_COUNT = Integer.getInteger("walsim.cases", 120);
  private static final int SESSION_COUNT = 3;

  /** In each statement, # is a random number and ? a random text. */
  private static final List<String> ROW_STATEMENTS =
      List.of(
          "insert into accounts values (#, #.10, ?, random_text(# * 4), array[?, null], 'ok', now(),"
              + " jsonb_build_object(?, 1.0), row(#, ?), 1 / 3::float8) on conflict (id)"
              + " do update set balance = accounts.balance * 1.0, pair = row(null, null)",
          "insert into accounts (id, name) values (#, ?) on conflict do nothing",
          "update accounts set balance = balance + #, mood = 'it''s \\ fine' where id % 9 = # % 9",
          "update accounts set document = repeat(random_text(# * 2), 3), ratio = '-0' where id = #",
          "update accounts set id = id + 100, name = ? where id = #",
          "update accounts set name = name where id = #",
          "delete from accounts where id = #",
          "select from accounts where id = # for share",
          "insert into keyless select # % 7, to_json(?::text), '(0.1,-0)', 'NaN', '-1 mon 2 days -3 s',"
              + " convert_to(?, 'UTF8') from generate_series(1, 3)",
          "copy keyless (id, body) from program 'seq 1 # | sed ''s/$/,[]/''' csv",
          "update keyless set ratio = 1e-40, duration = '24 h' where id = # % 7",
          "delete from keyless where ctid in (select ctid from keyless where id >= # % 7 limit 9)",
          "insert into identities (value) values (#)",
          "update identities set id = default where value = # % 20",
          "update identities set value = # where id % 5 = 1",
          "insert into measurements values (#, ?), (#, ?)",
          "update measurements set id = 100 - id where id % 5 = # % 5",
          "insert into dogs values (#, 'rex', '101'); insert into animals values (#, 'rex')",
          "update animals set name = 'n#' where id > #",
          "delete from only animals where id < #",
          "update ranks set position = 11 - position",
          "insert into orders values (#) on conflict do nothing",
          "update orders set id = id + 100 where id = #",
          "delete from orders where id = #",
          "insert into \"it's :a \\gset \"\"table\"\"\n--\" values (?)",
          "update \"it's :a \\gset \"\"table\"\"\n--\" set \"$$ :x ' \\\n;\" = ? where random() < 0.3",
          "truncate audit, measurements_high",
          "truncate keyless; insert into keyless (data) values (random_text(200)::bytea); truncate keyless",
          "cluster ranks using ranks_pkey");

  private static final List<String> DDL_STATEMENTS =
      List.of(
          "alter table animals add column extra# int default #",
          "alter table keyless add column removed text; update keyless set removed = ? where id = 1;"
              + " alter table keyless drop column removed",
          "alter table ranks alter column id type bigint using id + 1000",
          "alter table audit rename to renamed; insert into renamed values (?);"
              + " alter table renamed rename to audit",
          "create table copied as select id, document from accounts where id < 12;"
              + " alter table copied replica identity full; delete from copied where id < 8;"
              + " drop table copied",
          "create table frozen (id int); copy frozen from program 'seq #' freeze; drop table frozen",
          "create temporary table scratch on commit drop as select 1");

  private static final List<String> MAINTENANCE_STATEMENTS =
      List.of("checkpoint", "vacuum accounts, keyless", "vacuum full accounts", "analyze orders");

  private static final List<String> TEXTS =
      List.of(
          "''",
          "'plain'",
          "'it''s \\ \"quoted\"'",
          "E'line\\n\\\\! touch injected\\r\\n\\\\.\\n'",
          "':ROW_COUNT $$ */ ; commit; --'",
          "U&'\\001B[2J \\009B \\202E \\00E9 \\+01F600 \\+0E0001'",
          "'NULL'");

  private final Random random;
  private final boolean includesDdl;
  private final int session;

  private RandomRowLoad(int session, boolean includesDdl) {
    this.random = new Random(SEED * 1_000_003 + session * 7919L);
    this.includesDdl = includesDdl;
    this.session = session;
  }

  static void run(ChangeRecording recording, boolean includesDdl) {
    List<Process> sessions =
        IntStream.range(0, SESSION_COUNT)
            .mapToObj(session -> new RandomRowLoad(session, includesDdl).start(recording))
            .toList();
    sessions.forEach(Processes::awaitExit);
  }

  private Process start(ChangeRecording recording) {
    var script = new ArrayList<>(List.of("set lock_timeout = '20ms'"));
    for (int i = 0; i < TRANSACTION_COUNT; i++) {
      addTransaction(script);
      if (random.nextInt(15) == 0) {
        script.add(pickItem(MAINTENANCE_STATEMENTS));
      }
    }
    var file = recording.sandbox.directory().resolve("session" + session + ".sql");
    recording.sandbox.writeFile(file, String.join(";\n", script));
    return recording.sandbox.start(
        recording
            .sandbox
            .buildCommand("psql", "-Xq", "-p", recording.server.port(), "-f", file)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD));
  }

  private void addTransaction(List<String> script) {
    script.add("begin");
    for (int count = random.nextInt(1, 5); count > 0; count--) {
      if (random.nextInt(3) == 0) {
        script.addAll(List.of("savepoint s", createStatement()));
        script.add(pickItem(List.of("rollback to s", "release s", "savepoint t")));
      }
      script.add(createStatement());
    }
    String gid = " '" + session + "'";
    script.add(
        switch (random.nextInt(10)) {
          case 0 -> "rollback";
          case 1 -> "prepare transaction" + gid + "; commit prepared" + gid;
          case 2 -> "prepare transaction" + gid + "; rollback prepared" + gid;
          default -> "commit";
        });
  }

  private String createStatement() {
    boolean isDdl = includesDdl && random.nextInt(12) == 0;
    var statement = new StringBuilder();
    for (char character : pickItem(isDdl ? DDL_STATEMENTS : ROW_STATEMENTS).toCharArray()) {
      switch (character) {
        case '#' -> statement.append(random.nextInt(1, 100));
        case '?' -> statement.append(pickItem(TEXTS));
        default -> statement.append(character);
      }
    }
    return statement.toString();
  }

  private String pickItem(List<String> items) {
    return items.get(random.nextInt(items.size()));
  }
}

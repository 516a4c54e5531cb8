package walsim.bench;

import java.util.Locale;
import walsim.postgres.PostgresClient;

/** The loads that a real primary runs to make the benchmark's WAL. */
enum WalWorkload {
  PGBENCH {
    @Override
    void prepare(PostgresClient client) {
      client.runPgbench("-i -s 10");
    }

    @Override
    void run(PostgresClient client) {
      client.runPgbench("-n -M prepared -c 4 -t 125000 --random-seed 1");
    }
  },
  /** The same transactions on a base of 750 MB, which is six times the small heap. */
  LARGE {
    @Override
    void prepare(PostgresClient client) {
      client.runPgbench("-i -s 50");
    }

    @Override
    void run(PostgresClient client) {
      PGBENCH.run(client);
    }
  },
  /** Three indexes with rising, scattered and repeated keys; range deletes, and vacuum. */
  BTREE {
    @Override
    void prepare(PostgresClient client) {
      client.runSql(
          """
          create table items (id bigint primary key, scattered bigint, kind int);
          create index on items (scattered);
          create index on items (kind);
          """);
    }

    @Override
    void run(PostgresClient client) {
      for (int round = 0; round < 4; round++) {
        client.runSql(
            """
            \\set first %d
            insert into items select g, hashint8(g), g %% 1000
              from generate_series(:first, :first + 249999) g;
            delete from items where id between :first + 50000 and :first + 174999;
            vacuum items;
            """
                .formatted(round * 250_000));
      }
    }
  },
  /** A workload so small that process start-up dominates. */
  SMALL {
    @Override
    void prepare(PostgresClient client) {
      client.runPgbench("-i");
    }

    @Override
    void run(PostgresClient client) {
      client.runPgbench("-n -M prepared -t 5000 --random-seed 1");
    }
  };

  /** Runs before the base backup. */
  abstract void prepare(PostgresClient client);

  abstract void run(PostgresClient client);

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}

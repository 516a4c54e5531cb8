package walsim.bench;

import walsim.engine.Isolation;
import walsim.engine.scan.KeyRange;
import walsim.primary.WriteStatements;

/** Transactions to decode, each as SQL for PostgreSQL and as calls for walsim. */
enum DecodeLoad {
  TRANSFERS(300_000),
  BULK(10),
  SMALL(1_000);

  static final int ACCOUNTS = 10_000;
  private static final int BULK_ROWS = 100_000;

  private final int rounds;

  DecodeLoad(int rounds) {
    this.rounds = rounds;
  }

  long countChanges() {
    return (long) rounds * (this == BULK ? 2 * BULK_ROWS : 3);
  }

  /** A Begin and a Commit for each transaction, and the changes. */
  long countMessages() {
    return countChanges() + 2L * rounds;
  }

  String buildSql() {
    String round =
        this == BULK
            ? """
            insert into history select g, g from generate_series(i * %1$s, i * %1$s + %1$s - 1) g;
            update history set value = value + 1 where id between i * %1$s and i * %1$s + %1$s / 2 - 1;
            delete from history where id between i * %1$s + %1$s / 2 and i * %1$s + %1$s - 1;
            """
                .formatted(BULK_ROWS)
            : """
            update accounts set value = value - 1 where id = i %% %1$s;
            update accounts set value = value + 1 where id = i * 7 %% %1$s;
            insert into history values (i, i);
            """
                .formatted(ACCOUNTS);
    return "do $$ begin for i in 0..%s loop %s commit; end loop; end $$;"
        .formatted(rounds - 1, round);
  }

  void run(WriteStatements sql) {
    for (long i = 0; i < rounds; i++) {
      sql.session().begin(Isolation.READ_COMMITTED);
      if (this == BULK) {
        long low = i * BULK_ROWS;
        sql.insert("history", new KeyRange(low, low + BULK_ROWS - 1), id -> id);
        sql.update("history", new KeyRange(low, low + BULK_ROWS / 2 - 1), value -> value + 1);
        sql.delete("history", new KeyRange(low + BULK_ROWS / 2, low + BULK_ROWS - 1));
      } else {
        sql.update("accounts", KeyRange.of(i % ACCOUNTS), value -> value - 1);
        sql.update("accounts", KeyRange.of(i * 7 % ACCOUNTS), value -> value + 1);
        sql.insert("history", KeyRange.of(i), i);
      }
      sql.session().commit();
    }
  }
}

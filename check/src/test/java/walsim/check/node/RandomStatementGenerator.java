package walsim.check.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.LongStream;
import walsim.engine.Isolation;
import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.scan.Direction;
import walsim.engine.scan.KeyRange;
import walsim.primary.WriteStatements;
import walsim.wal.Xids;

/** Seeded statements from one thread, each applied to a primary and to a {@link DatabaseModel}. */
final class RandomStatementGenerator {
  /** Never dropped or truncated, because that would be visible to an old snapshot. */
  static final String MAIN = "main";

  private static final List<String> TABLES = List.of(MAIN, MAIN, MAIN, "a", "b");
  private static final int KEYS = 400;

  /** What is committed and prepared once the WAL has reached each LSN. */
  final NavigableMap<Long, DatabaseModel> history = new TreeMap<>();

  private final TestNode node;
  private final Random random;
  private final WriteStatements sql;
  private final Session session;
  private final Session oldReader;

  /** What the old reader's snapshot holds, while it has one. */
  private DatabaseModel oldView;

  /** What the open transaction sees, and what it saw at each savepoint. */
  private DatabaseModel view;

  private final List<DatabaseModel> savepoints = new ArrayList<>();
  private final Set<String> used = new TreeSet<>();

  RandomStatementGenerator(TestNode node, long seed, DatabaseModel start) {
    this.node = node;
    this.random = new Random(seed);
    this.sql = node.connect();
    this.session = sql.session();
    this.oldReader = node.engine().connect("old-reader");
    recordCommittedModel(start);
    if (!start.tables().containsKey(MAIN)) {
      sql.createTable(MAIN);
      recordCommittedModel(start.withTable(MAIN, new TreeMap<>()));
    }
  }

  DatabaseModel getCommittedModel() {
    return history.lastEntry().getValue();
  }

  private void recordCommittedModel(DatabaseModel model) {
    history.put(node.primary().wal().insertedLsn(), model);
    view = model;
  }

  /** Runs {@code steps} transactions and commands. Some transactions may remain prepared. */
  RandomStatementGenerator run(int steps) {
    for (int step = 0; step < steps; step++) {
      int randomValue = random.nextInt(100);
      if (randomValue < 40 && !view.prepared().isEmpty()) {
        finishPrepared();
      } else if (randomValue < 60) {
        runTransaction();
      } else if (randomValue < 85) {
        pickUnlockedTable()
            .filter(view.tables()::containsKey)
            .ifPresent(table -> sql.vacuum(table, false));
      } else if (randomValue < 88) {
        sql.vacuumCatalog();
      } else if (randomValue < 93) {
        node.primary().checkpointer().createOnlineCheckpoint();
      } else if (!view.isUsedByPrepared(MAIN)) {
        advanceOldReader();
      }
    }
    return this;
  }

  void finishPrepared() {
    String gid = pickElement(List.copyOf(view.prepared().keySet()));
    boolean commit = random.nextInt(3) > 0;
    sql.finishPrepared(gid, commit);
    recordCommittedModel(view.withPreparedFinished(gid, commit));
  }

  /** It reads within a savepoint, so that it keeps its snapshot and not its lock. */
  private void advanceOldReader() {
    if (oldView == null) {
      oldReader.begin(Isolation.REPEATABLE_READ);
      oldReader.defineSavepoint("unlocked");
      view.assertScan(oldReader, MAIN, pickKeyRange(), Direction.FORWARD);
      oldReader.rollbackToSavepoint("unlocked");
      oldView = view;
    } else {
      oldView.assertScan(oldReader, MAIN, KeyRange.ALL, Direction.BACKWARD);
      oldReader.commit();
      oldView = null;
    }
  }

  private void runTransaction() {
    used.clear();
    savepoints.clear();
    session.begin(pickElement(List.of(Isolation.values())));
    for (int remainingCount = random.nextInt(1, 8); remainingCount > 0; remainingCount--) {
      pickUnlockedTable().ifPresent(this::runStatement);
    }
    int randomValue = random.nextInt(10);
    if (randomValue < 2) {
      session.rollback();
      view = getCommittedModel();
    } else if (randomValue < 4) {
      session.execute(Transaction::getOrAssignXid);
      int xid = session.runQuery(Transaction::topXid);
      String gid = "p" + Xids.format(xid);
      sql.prepare(gid);
      recordCommittedModel(
          getCommittedModel()
              .withPrepared(gid, new DatabaseModel.PreparedChanges(xid, Set.copyOf(used), view)));
    } else {
      session.commit();
      recordCommittedModel(view);
    }
  }

  private void runStatement(String table) {
    used.add(table);
    int randomValue = random.nextInt(100);
    if (!view.tables().containsKey(table)) {
      sql.createTable(table);
      view = view.withTable(table, new TreeMap<>());
    } else if (randomValue < 10 && !table.equals(MAIN)) {
      sql.dropTable(table);
      view = view.withTable(table, null);
    } else if (randomValue < 20 && !table.equals(MAIN)) {
      sql.truncate(table);
      view = view.withTable(table, new TreeMap<>());
    } else if (randomValue < 70) {
      writeRange(table, pickKeyRange());
    } else if (randomValue < 72) {
      overflowSubtransactions(table);
    } else if (randomValue < 74) {
      node.primary().checkpointer().createOnlineCheckpoint();
    } else if (randomValue < 82) {
      view.assertScan(session, table, pickKeyRange(), pickElement(List.of(Direction.values())));
    } else if (randomValue < 91 || savepoints.isEmpty()) {
      createSavepoint();
    } else {
      endSavepoint(random.nextInt(savepoints.size()), random.nextBoolean());
    }
  }

  private void writeRange(String table, KeyRange ids) {
    int existing = DatabaseModel.selectRange(view.tables().get(table), ids).size();
    long value = random.nextInt(1000);
    int randomValue = random.nextInt(10);
    if (existing == 0) {
      insert(table, ids, value);
    } else if (randomValue < 1) {
      createSavepoint();
      assertThatThrownBy(() -> sql.insert(table, ids, value))
          .hasMessageStartingWith("duplicate key value");
      endSavepoint(savepoints.size() - 1, true);
    } else if (randomValue < 5) {
      assertThat(sql.update(table, ids, old -> old + value).rowCount()).isEqualTo(existing);
      view =
          view.withChangedRows(
              table,
              rows -> DatabaseModel.selectRange(rows, ids).replaceAll((_, old) -> old + value));
    } else {
      assertThat(sql.delete(table, ids).rowCount()).isEqualTo(existing);
      view = view.withChangedRows(table, rows -> DatabaseModel.selectRange(rows, ids).clear());
      if (randomValue < 7) {
        insert(table, ids, value);
      }
    }
  }

  private void insert(String table, KeyRange ids, long value) {
    sql.insert(table, ids, value);
    view =
        view.withChangedRows(
            table,
            rows ->
                LongStream.rangeClosed(ids.low(), ids.high()).forEach(id -> rows.put(id, value)));
  }

  /** Leaves more than 64 subtransactions with xids, and logs a checkpoint under half of them. */
  private void overflowSubtransactions(String table) {
    for (int i = 0; i < 100; i++) {
      createSavepoint();
      writeRange(table, KeyRange.of(random.nextInt(KEYS)));
      if (random.nextBoolean()) {
        endSavepoint(savepoints.size() - 1, random.nextInt(5) == 0);
      }
    }
    if (random.nextBoolean()) {
      node.primary().checkpointer().createOnlineCheckpoint();
    }
  }

  private void createSavepoint() {
    session.defineSavepoint("s" + savepoints.size());
    savepoints.add(view);
  }

  private void endSavepoint(int depth, boolean rollBack) {
    if (rollBack) {
      session.rollbackToSavepoint("s" + depth);
      view = savepoints.get(depth);
    } else {
      session.releaseSavepoint("s" + depth);
    }
    savepoints.subList(rollBack ? depth + 1 : depth, savepoints.size()).clear();
  }

  /** With one thread, nothing may wait for a prepared transaction. */
  private Optional<String> pickUnlockedTable() {
    return Optional.of(pickElement(TABLES)).filter(table -> !view.isUsedByPrepared(table));
  }

  private KeyRange pickKeyRange() {
    long low = random.nextInt(KEYS);
    return new KeyRange(low, low + random.nextInt(pickElement(List.of(3, 40, 150))));
  }

  private <T> T pickElement(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}

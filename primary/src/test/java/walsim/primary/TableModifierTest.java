package walsim.primary;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import walsim.engine.Cursor;
import walsim.engine.Isolation;
import walsim.engine.catalog.ReplicaIdentity;
import walsim.engine.page.Tid;
import walsim.engine.scan.TableRow;
import walsim.engine.tuple.ToastReader;
import walsim.engine.tuple.TupleDecoder;
import walsim.wal.ByteReader;
import walsim.wal.RecordType;
import walsim.wal.WalRecord;
import walsim.wal.record.HeapRecords;

/** Inserts, updates and deletes of rows with any columns, and the records that they log. */
class TableModifierTest extends TableFixture {
  @BeforeEach
  void createTable() {
    startPrimary("walsim.max_keys_per_page=10");
    createItems(100);
  }

  @Test
  void updateIsHeapOnlyUnlessAnIndexedColumnChanges() {
    insertRow("1|b|first");
    insertRow("2|-|-");
    List<RecordType> types =
        collectRecords(WalRecord::type, RecordType.HEAP_UPDATE, RecordType.HEAP_HOT_UPDATE);

    changeRow(sql, 1, "1|b|second");
    changeRow(sql, 2, "2|a|-");
    changeRow(sql, 1, "3|b|second");

    assertThat(types)
        .containsExactly(
            RecordType.HEAP_HOT_UPDATE, RecordType.HEAP_UPDATE, RecordType.HEAP_UPDATE);
    assertThat(scanIndex(LABEL_INDEX)).containsExactly("2|a|-", "3|b|second");
  }

  @Test
  void recordsCarryTheOldValuesOfTheReplicaIdentity() {
    List<String> identities =
        collectRecords(
            record -> {
              ByteReader old =
                  record.type() == RecordType.HEAP_DELETE
                      ? HeapRecords.SetXmax.readOldKey(record)
                      : HeapRecords.Update.readOldKey(record);
              var decoder = new TupleDecoder(items.descriptor(), ToastReader.NONE);
              return old.remaining() == 0 ? "" : formatRow(decoder.setLoggedTuple(old).getValues());
            },
            RecordType.HEAP_DELETE,
            RecordType.HEAP_UPDATE,
            RecordType.HEAP_HOT_UPDATE);
    var logged = new TreeMap<ReplicaIdentity, List<String>>();

    for (ReplicaIdentity identity : ReplicaIdentity.values()) {
      session.runQuery(
          transaction -> sql.tableCommands().setReplicaIdentity(transaction, ITEMS, identity));
      insertRow("1|a|x");
      identities.clear();
      changeRow(sql, 1, "1|a|y");
      changeRow(sql, 1, "2|a|y");
      changeRow(sql, 2, null);
      logged.put(identity, List.copyOf(identities));
    }

    assertThat(logged)
        .isEqualTo(
            Map.of(
                ReplicaIdentity.DEFAULT, List.of("", "1|-|-", "2|-|-"),
                ReplicaIdentity.FULL, List.of("1|a|x", "1|a|y", "2|a|y"),
                ReplicaIdentity.NOTHING, List.of("", "", "")));
  }

  @Test
  void constraintsAndThePageSizeLimitRefuseARow() {
    insertRow("1|a|-");
    insertRow("2|a|" + "x".repeat(8124));

    assertFails("23502", () -> insertRow("-|a|-"));
    assertFails("23505", () -> changeRow(sql, 2, "1|a|-"));
    assertFails("23505", () -> copyRows(List.of("3|a|-", "3|b|-")));
    assertFails("0A000", () -> insertRow("3|a|" + "x".repeat(8125)));
    assertThat(scanHeap()).hasSize(2);
  }

  @Test
  void cursorSeesTheRowsAsOfItsOwnCommand() {
    session.begin(Isolation.READ_COMMITTED);
    insertRow("1|a|-");
    insertRow("2|b|-");
    changeRow(sql, 1, "1|c|-");
    Cursor cursor = session.runQuery(transaction -> transaction.openSequentialScan(items));

    session.defineSavepoint("s");
    changeRow(sql, 2, null);
    session.rollbackToSavepoint("s");
    changeRow(sql, 2, "2|d|-");
    changeRow(sql, 1, null);
    insertRow("3|e|-");

    List<String> rows = session.runQuery(_ -> fetchAll(cursor));
    assertThat(rows).containsExactly("2|b|-", "1|c|-");
    assertThat(scanHeap()).containsExactly("2|d|-", "3|e|-");
  }

  @Test
  void waitingUpdateIsComputedAgainFromTheCommittedVersion() {
    insertRow("1|a|-");
    WriteStatements first = beginTransaction();
    changeRow(first, 1, "5|b|-");
    var evaluated = new ArrayList<String>();

    CompletableFuture<TableRow> second =
        startBlockedStatement(() ->
            modifyItems(
                sql,
                (transaction, modifier) ->
                    modifier.update(
                        findRow(transaction, 1),
                        current -> {
                          evaluated.add(formatRow(current.values()));
                          return parseRow(evaluated.getLast().replace("-", "noted"));
                        })));
    first.session().commit();

    assertThat(formatRow(second.join().values())).isEqualTo("5|b|noted");
    assertThat(evaluated).containsExactly("1|a|-", "5|b|-");
  }

  /** PostgreSQL 15 puts 113 such rows on a page with this fill factor. */
  @Test
  void bulkInsertLogsOneRecordForEachPageAndObeysTheFillFactor() {
    session.runQuery(transaction -> sql.tableCommands().setFillFactor(transaction, ITEMS, 50));
    List<Integer> tupleCounts =
        collectRecords(
            record -> HeapRecords.MultiInsert.of(record).offsets().length,
            RecordType.HEAP_MULTI_INSERT);

    copyRows(IntStream.range(0, 250).mapToObj(id -> id + "|a|-").toList());

    assertThat(tupleCounts).containsExactly(113, 113, 24);
    assertThat(Tid.format(insertRow("250|a|-"))).isEqualTo("(2,25)");
  }

  @Test
  void heapAndIndexesAgreeWithAModelUnderRandomChangesAndVacuums() {
    var random = new Random(Long.getLong("walsim.seed", 1));
    var committed = new TreeMap<Integer, String>();
    for (int round = 0; round < Integer.getInteger("walsim.cases", 60); round++) {
      var rows = new TreeMap<>(committed);
      session.begin(Isolation.READ_COMMITTED);
      for (int statement = 0; statement < 30; statement++) {
        applyRandomChange(random, rows);
      }
      if (random.nextInt(4) == 0) {
        session.rollback();
      } else {
        session.commit();
        committed = rows;
      }
      if (random.nextInt(5) == 0) {
        sql.vacuum(ITEMS, true);
      }

      assertThat(scanIndex("items_pkey")).containsExactlyElementsOf(committed.values());
      assertThat(scanIndex(LABEL_INDEX)).containsExactlyInAnyOrderElementsOf(committed.values());
      assertThat(scanHeap()).containsExactlyInAnyOrderElementsOf(committed.values());
    }
  }

  private void applyRandomChange(Random random, Map<Integer, String> rows) {
    int id = random.nextInt(40);
    int nextId = random.nextInt(40);
    String label = List.of("-", "a", "b".repeat(200)).get(random.nextInt(3));
    String tail = "|" + label + "|" + "n".repeat(random.nextInt(1 << random.nextInt(13)));
    if (!rows.containsKey(id)) {
      rows.put(id, id + tail);
      if (random.nextBoolean() && rows.putIfAbsent(nextId, nextId + tail) == null) {
        copyRows(List.of(id + tail, nextId + tail));
      } else {
        insertRow(id + tail);
      }
    } else if (random.nextInt(3) == 0) {
      rows.remove(id);
      changeRow(sql, id, null);
    } else {
      rows.remove(id);
      int newId = rows.containsKey(nextId) ? id : nextId;
      rows.put(newId, newId + tail);
      changeRow(sql, id, newId + tail);
    }
  }
}

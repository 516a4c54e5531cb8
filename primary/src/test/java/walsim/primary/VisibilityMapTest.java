package walsim.primary;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import walsim.engine.Isolation;
import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.buffer.BufferPool;
import walsim.engine.page.Page;
import walsim.engine.page.VisibilityMap;
import walsim.wal.ForkNumber;
import walsim.wal.RecordType;
import walsim.wal.record.HeapRecords;
import walsim.wal.record.MapChange;

/** Vacuum sets the bits of the visibility map, and writes clear them. */
class VisibilityMapTest extends TableFixture {
  /** Two such rows fill most of a page. */
  private static final String TAIL = "|a|" + "x".repeat(3000);

  @BeforeEach
  void fillThreePages() {
    startPrimary();
    createItems(100);
    copyRows(IntStream.rangeClosed(1, 5).mapToObj(id -> id + TAIL).toList());
  }

  private void runVacuum() {
    sql.vacuum(ITEMS, true);
    primary.wal().flushAll();
  }

  private List<Integer> listAllVisibleBlocks() {
    BufferPool pool = engine.bufferPool();
    Page map = pool.copyPage(pool.getFork(items.heapLocator(), ForkNumber.VM), 0);
    return IntStream.range(0, 4).filter(i -> VisibilityMap.isAllVisible(map, i)).boxed().toList();
  }

  @Test
  void pageIsMarkedOnceWithItsNewestXminAfterOlderSnapshotsEnd() {
    Session older = connect().session();
    older.begin(Isolation.REPEATABLE_READ);
    older.runQuery(Transaction::getSnapshot);
    int newest = (int) engine.procArray().nextXid();
    insertRow("6|a|-");
    List<Integer> horizons =
        collectRecords(record -> HeapRecords.Visible.of(record).horizon(), RecordType.HEAP_VISIBLE);

    runVacuum();
    assertThat(listAllVisibleBlocks()).containsExactly(0, 1);
    older.commit();
    runVacuum();

    assertThat(horizons).containsExactly(newest - 1, newest - 1, newest);
  }

  @Test
  void eachWriteClearsTheBitsOfItsPagesAndFlagsItsRecord() {
    runVacuum();
    List<Integer> cleared =
        collectRecords(
            MapChange::getClearedBits,
            RecordType.HEAP_INSERT,
            RecordType.HEAP_MULTI_INSERT,
            RecordType.HEAP_DELETE,
            RecordType.HEAP_UPDATE);

    changeRow(sql, 3, "3" + TAIL);
    assertThat(listAllVisibleBlocks()).containsExactly(0);
    changeRow(sql, 1, null);
    assertThat(listAllVisibleBlocks()).isEmpty();
    runVacuum();
    insertRow("7|a|-");
    insertRow("8|a|-");
    runVacuum();
    copyRows(List.of("9|a|-"));

    assertThat(listAllVisibleBlocks()).containsExactly(1, 2);
    assertThat(cleared).containsExactly(3, 3, 3, 0, 3);
  }

  @Test
  void truncationClearsTheBitsOfTheRemovedPages() {
    changeRow(sql, 5, null);

    runVacuum();

    assertThat(store.countRecords(RecordType.HEAP_VISIBLE)).isEqualTo(3);
    assertThat(listAllVisibleBlocks()).containsExactly(0, 1);
  }
}

package walsim.engine.page;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static walsim.engine.page.RedoFixture.encodeOffsets;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import walsim.engine.page.RedoFixture.Block;
import walsim.engine.scan.HotChain;
import walsim.wal.ByteWriter;
import walsim.wal.RecordBuilder;
import walsim.wal.RecordType;
import walsim.wal.Xids;
import walsim.wal.record.HeapRecords;

class HeapEditsTest {
  private static final int BLOCK = 7;

  private final RedoFixture redo = new RedoFixture();
  private final Page page = redo.getPage(BLOCK);

  private record Version(int xmin, int deleter, long value) {}

  private static byte[] encodeRow(long value, boolean heapOnly) {
    return RedoFixture.encodeTuple(heapOnly, 1, value);
  }

  private void applyInsert(int xid, int offset, long value) {
    redo.apply(
        new HeapRecords.Insert(offset, 0).toRecord().setXid(xid).setInfoFlag(page.isNew()),
        new Block(0, BLOCK, encodeRow(value, false)));
  }

  private void applyDelete(int xid, int offset) {
    redo.apply(
        new HeapRecords.SetXmax(
                xid, offset, HeapRecords.SetXmax.KEYS_UPDATED, HeapRecords.ALL_VISIBLE_CLEARED)
            .toDeleteRecord(new byte[0])
            .setXid(xid),
        new Block(0, BLOCK));
  }

  private void applyHotUpdate(int xid, int from, int to, int flags, byte[] data) {
    redo.apply(
        new HeapRecords.Update(xid, from, 0, flags, 0, to).toRecord(true).setXid(xid),
        new Block(0, BLOCK, data));
  }

  private void applyPrune(int redirected, int dead, int... offsets) {
    redo.apply(
        new HeapRecords.Prune(0, redirected, dead).toRecord(),
        new Block(0, BLOCK, encodeOffsets(offsets)));
  }

  private Map<Integer, Version> readVersions() {
    var found = new TreeMap<Integer, Version>();
    for (int offset = 1; offset <= page.maxOffset(); offset++) {
      if (HeapTuple.existsAt(page, offset)) {
        HeapTuple tuple = HeapTuple.of(page, offset);
        found.put(offset, new Version(tuple.xmin(), tuple.deleterXid(), tuple.getColumn(1)));
      }
    }
    return found;
  }

  @Test
  void editsMatchModelOfTupleVersions() {
    var random = new Random(1);
    var model = new TreeMap<Integer, Version>();
    for (int xid = 1000; xid < 4000; xid++) {
      int free =
          IntStream.iterate(1, offset -> offset + 1)
              .filter(offset -> !model.containsKey(offset))
              .findFirst()
              .orElseThrow();
      int offset = 1 + random.nextInt(150);
      long value = random.nextLong();
      Version old = model.get(offset);
      if (old == null) {
        applyInsert(xid, free, value);
        model.put(free, new Version(xid, 0, value));
      } else if (old.deleter != 0 || free > 150) {
        int[] removed =
            model.keySet().stream()
                .filter(
                    key -> key == offset || (model.get(key).deleter != 0 && random.nextBoolean()))
                .mapToInt(key -> key)
                .toArray();
        applyPrune(0, 0, removed);
        Arrays.stream(removed).forEach(model::remove);
      } else {
        model.put(offset, new Version(old.xmin, xid, old.value));
        if (random.nextBoolean()) {
          applyDelete(xid, offset);
        } else {
          applyHotUpdate(xid, offset, free, 0, encodeRow(value, true));
          model.put(free, new Version(xid, 0, value));
        }
      }
      assertThat(readVersions()).isEqualTo(model);
      assertThat(page.upper()).isEqualTo(8192 - 40 * model.size());
      assertThat(page.maxOffset()).isEqualTo(model.isEmpty() ? 0 : model.lastKey());
    }
  }

  @Test
  void insertedTupleHasPostgresLayout() {
    applyInsert(1000, 1, 2);

    // xmin, xmax, command, own TID, two columns, "no xmax", data offset and padding, the data.
    assertThat(HexFormat.of().formatHex(page.copyItem(1)))
        .isEqualToIgnoringWhitespace(
            "e8030000 00000000 00000000 000007000100 0200 0008 18 00 0100000000000000 0200000000000000");
  }

  @Test
  void prunedHotChainIsReachedThroughItsRedirect() {
    applyInsert(1000, 1, 10);
    applyHotUpdate(1001, 1, 2, 0, encodeRow(11, true));
    applyHotUpdate(1002, 2, 3, 0, encodeRow(12, true));
    assertThat(HotChain.findVersion(page, 1, tuple -> tuple.getColumn(1) == 12)).isEqualTo(3);
    assertThat(HotChain.findFirstVersion(page, 3)).isEqualTo(HotChain.END);

    applyPrune(1, 0, 1, 3, 2);

    assertThat(HotChain.findFirstVersion(page, 1)).isEqualTo(3);
    assertThat(readVersions()).containsOnlyKeys(3);
    assertThat(page.hasFlag(Page.HAS_FREE_POINTERS)).isTrue();
  }

  @Test
  void hotChainEndsAtASlotThatWasReused() {
    applyInsert(1000, 1, 10);
    applyHotUpdate(1001, 1, 2, 0, encodeRow(11, true));
    applyPrune(0, 0, 2);
    applyInsert(1002, 2, 99);

    assertThat(HotChain.findNextVersion(page, 1)).isEqualTo(HotChain.END);
  }

  @Test
  void deadPointerIsReusableOnlyAfterVacuumWhichKeepsOnePointer() {
    applyInsert(1000, 1, 10);
    applyInsert(1000, 2, 20);
    applyPrune(0, 2, 1, 2);
    assertThatThrownBy(() -> applyInsert(1001, 1, 30))
        .hasMessage("line pointer 1 of the page is not unused");
    assertThatThrownBy(() -> applyDelete(1001, 1)).hasMessage("the page has no tuple at offset 1");

    redo.apply(new HeapRecords.Vacuum(2).toRecord(), new Block(0, BLOCK, encodeOffsets(1, 2)));
    assertThat(page.maxOffset()).isEqualTo(1);
    applyInsert(1001, 1, 30);
    assertThat(readVersions()).containsExactly(entry(1, new Version(1001, 0, 30)));
  }

  @Test
  void updateTakesItsPrefixAndSuffixFromTheOldVersion() {
    applyInsert(1000, 1, 0x1122334455667788L);
    byte[] data =
        new ByteWriter()
            .writeUint16(8)
            .writeUint16(7)
            .writeBytes(encodeRow(0, true), 0, 6)
            .writeUint8(0xFF)
            .toArray();
    applyHotUpdate(
        1001, 1, 2, HeapRecords.Update.PREFIX_FROM_OLD | HeapRecords.Update.SUFFIX_FROM_OLD, data);

    assertThat(IntStream.of(0, 1).mapToLong(HeapTuple.of(page, 2)::getColumn))
        .containsExactly(1L, 0x11223344556677FFL);
  }

  @Test
  void updateToAnotherPageInitialisesOnlyThatPage() {
    applyInsert(1000, 1, 10);
    redo.apply(
        new HeapRecords.Update(1001, 1, 0, 0, 0, 1).toRecord(false).setXid(1001).setInfoFlag(true),
        new Block(0, 8, encodeRow(11, false)),
        new Block(1, BLOCK));

    assertThat(readVersions()).containsExactly(entry(1, new Version(1000, 1001, 10)));
    assertThat(HeapTuple.of(page, 1).nextVersionTid()).isEqualTo(Tid.of(8, 1));
    assertThat(HeapTuple.of(page, 1).isHotUpdated()).isFalse();
    assertThat(HeapTuple.of(redo.getPage(8), 1).getColumn(1)).isEqualTo(11);
  }

  @Test
  void deleteClearsAllVisibleAndKeepsTheOldestPruneHint() {
    applyInsert(-5, 1, 10);
    applyInsert(-5, 2, 20);
    page.setFlags(Page.ALL_VISIBLE, true);
    applyDelete(-1, 1);
    applyDelete(3, 2);

    assertThat(page.hasFlag(Page.ALL_VISIBLE)).isFalse();
    assertThat(page.pruneXid()).isEqualTo(-1);
  }

  @Test
  void rowLockSetsXmaxButDeletesNothing() {
    applyInsert(1000, 1, 10);
    int lockOnlyExclusive = 2 | 4;
    redo.apply(
        new RecordBuilder(
            RecordType.HEAP_LOCK,
            new ByteWriter()
                .writeInt32(1001)
                .writeUint16(1)
                .writeUint8(lockOnlyExclusive)
                .writeUint8(0)),
        new Block(0, BLOCK));

    assertThat(HeapTuple.of(page, 1).xmax()).isEqualTo(1001);
    assertThat(HeapTuple.of(page, 1).deleterXid()).isEqualTo(Xids.NONE);
  }

  @Test
  void maskHidesHintsButNotData() {
    applyInsert(1000, 1, 10);
    Page other = page.copy();
    other.setLsn(99);
    other.setPruneXid(1000);
    other.bytes()[other.lower()] = 1;
    HeapTuple tuple = HeapTuple.of(other, 1);
    int xminCommitted = 0x0100;
    tuple.setInfomasks(tuple.infomask() | xminCommitted, tuple.infomask2());
    assertThat(PageEdits.findMaskedMismatch(page, other, BLOCK)).isEqualTo(-1);

    other.bytes()[8191] = 1;
    assertThat(PageEdits.findMaskedMismatch(page, other, BLOCK)).isEqualTo(8191);
  }
}

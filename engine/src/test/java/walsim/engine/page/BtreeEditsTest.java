package walsim.engine.page;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.engine.page.RedoFixture.encodeOffsets;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import walsim.engine.page.RedoFixture.Block;
import walsim.wal.ByteWriter;
import walsim.wal.RecordBuilder;
import walsim.wal.RecordType;
import walsim.wal.record.BtreeRecords;

class BtreeEditsTest {
  private final RedoFixture redo = new RedoFixture();

  private static byte[] encodeLeafEntry(long key, int heapOffset) {
    return BigintTuples.encodeEntry(key, Tid.of(0, heapOffset));
  }

  /** Encodes entries as a record carries those of a whole page: in reverse order. */
  private static byte[] packEntries(List<Integer> keys) {
    var out = new ByteWriter();
    for (int i = keys.size() - 1; i >= 0; i--) {
      out.writeBytes(encodeLeafEntry(keys.get(i), 1));
    }
    return out.toArray();
  }

  private BtreePage getBtreePage(int block) {
    return new BtreePage(redo.getPage(block));
  }

  private BtreePage createLeaf(int block, int previous, int next, byte[]... items) {
    BtreePage tree = getBtreePage(block);
    tree.init(previous, next, 0, BtreePage.LEAF);
    Arrays.stream(items).forEach(tree.page()::appendItem);
    return tree;
  }

  private static List<Integer> readKeys(BtreePage tree) {
    return IntStream.rangeClosed(tree.firstOffset(), tree.lastOffset())
        .mapToObj(offset -> (int) tree.getTuple(offset).key())
        .toList();
  }

  private static List<Integer> readHeapOffsets(IndexTuple entry) {
    return IntStream.range(0, entry.tidCount())
        .mapToObj(i -> Tid.offset(Tid.read(entry.bytes(), entry.getTidsPosition() + i * Tid.SIZE)))
        .toList();
  }

  @Property(seed = "1", tries = 100)
  void searchedInsertsAndASplitMatchASortedList(
      @ForAll @Size(min = 2, max = 40) Set<Integer> distinct,
      @ForAll @IntRange(max = 1000) int seed) {
    var insertionOrder = new ArrayList<>(distinct);
    Collections.shuffle(insertionOrder, new Random(seed));
    int last = insertionOrder.removeFirst();
    BtreePage left = createLeaf(1, 9, BtreePage.NONE);
    for (int key : insertionOrder) {
      redo.apply(
          new BtreeRecords.Insert(left.binarySearch(new SearchKey.Bigint(key, Tid.MIN)))
              .toRecord(true),
          new Block(0, 1, encodeLeafEntry(key, 1)));
    }
    assertThat(readKeys(left)).isEqualTo(insertionOrder.stream().sorted().toList());

    List<Integer> all = distinct.stream().sorted().toList();
    int kept = 1 + seed % (all.size() - 1);
    boolean newOnLeft = all.indexOf(last) < kept;
    var leftData =
        new ByteWriter()
            .writeBytes(newOnLeft ? encodeLeafEntry(last, 1) : new byte[0])
            .writeBytes(BigintTuples.encodePivot(all.get(kept), Tid.NONE, 0));
    redo.apply(
        new BtreeRecords.Split(0, newOnLeft ? kept : kept + 1, all.indexOf(last) + 1, 0)
            .toRecord(newOnLeft),
        new Block(0, 1, leftData.toArray()),
        new Block(1, 2, packEntries(all.subList(kept, all.size()))));

    assertThat(readKeys(left)).isEqualTo(all.subList(0, kept));
    assertThat(readKeys(getBtreePage(2))).isEqualTo(all.subList(kept, all.size()));
    assertThat(
            List.of(
                left.leftSibling(),
                left.rightSibling(),
                getBtreePage(2).leftSibling(),
                getBtreePage(2).rightSibling()))
        .containsExactly(9, 2, 1, BtreePage.NONE);
    assertThat(left.hasIncompleteSplit()).isTrue();
    assertThat(left.endsBefore(new SearchKey.Bigint(all.get(kept), Tid.MIN))).isTrue();
    assertThat(left.endsBefore(new SearchKey.Bigint(all.get(kept - 1), Tid.MAX))).isFalse();
  }

  @Test
  void newRootCompletesChildSplitAndUpdatesMetapage() {
    BtreePage child = createLeaf(1, 0, 2);
    child.setFlags(BtreePage.LEAF | BtreePage.INCOMPLETE_SPLIT);
    byte[] pivots =
        new ByteWriter()
            .writeBytes(BigintTuples.encodePivot(50, Tid.of(3, 4), 2))
            .writeBytes(IndexTuple.encodeKeylessPivot(1))
            .toArray();
    redo.apply(
        new BtreeRecords.NewRoot(3, 1).toRecord(),
        new Block(0, 3, pivots),
        new Block(1, 1),
        new Block(2, 0, new BtreeRecords.Metadata(4, 3, 1, 3, 1, 0, true).encode()));

    BtreePage root = getBtreePage(getBtreePage(BtreePage.META_BLOCK).rootBlock());
    assertThat(root.flags() & BtreePage.ROOT).isNotZero();
    assertThat(child.hasIncompleteSplit()).isFalse();
    // A pivot is the upper bound, inclusive, of the child on its left.
    assertThat(
            LongStream.of(Tid.of(3, 4), Tid.of(3, 5))
                .mapToInt(tid ->
                    root.getTuple(root.binarySearch(new SearchKey.Bigint(50, tid)) - 1).link()))
        .containsExactly(1, 2);
  }

  @Test
  void deletedPageTransfersKeyRangeRightAndKeepsSiblingLinks() {
    BtreePage left = createLeaf(1, 0, 2);
    BtreePage target = createLeaf(2, 1, 3);
    BtreePage right = createLeaf(3, 2, 0);
    BtreePage parent = getBtreePage(4);
    parent.init(0, 0, 1, BtreePage.ROOT);
    List.of(
            IndexTuple.encodeKeylessPivot(1),
            BigintTuples.encodePivot(10, Tid.NONE, 2),
            BigintTuples.encodePivot(20, Tid.NONE, 3))
        .forEach(parent.page()::appendItem);

    redo.apply(
        new BtreeRecords.HalfDead(2, 2, 1, 3, BtreePage.NO_PARENT).toRecord(),
        new Block(0, 2),
        new Block(1, 4));
    assertThat(target.isHalfDead()).isTrue();
    assertThat(target.getTuple(BtreePage.HIGH_KEY).link()).isEqualTo(BtreePage.NO_PARENT);
    assertThat(parent.lastOffset()).isEqualTo(2);
    assertThat(parent.getTuple(2))
        .extracting(IndexTuple::key, IndexTuple::link)
        .containsExactly(10L, 3);

    redo.apply(
        new BtreeRecords.Unlink(1, 3, 0, 0x100000007L, 0, 0, 0).toRecord(),
        new Block(0, 2),
        new Block(1, 1),
        new Block(2, 3));
    assertThat(
            List.of(
                left.rightSibling(),
                right.leftSibling(),
                target.leftSibling(),
                target.rightSibling()))
        .containsExactly(3, 1, 1, 3);
    assertThat(target)
        .extracting(BtreePage::isDeleted, BtreePage::isHalfDead, BtreePage::safeXid)
        .containsExactly(true, false, 0x100000007L);
  }

  @Test
  void postingListIsMergedSplitAndVacuumed() {
    BtreePage page =
        createLeaf(
            1,
            0,
            0,
            encodeLeafEntry(1, 1),
            encodeLeafEntry(5, 10),
            encodeLeafEntry(5, 20),
            encodeLeafEntry(5, 30),
            encodeLeafEntry(9, 1));

    redo.apply(
        new RecordBuilder(RecordType.BTREE_DEDUP, new ByteWriter().writeUint16(1)),
        new Block(0, 1, encodeOffsets(2, 3)));
    assertThat(readKeys(page)).containsExactly(1, 5, 9);
    assertThat(readHeapOffsets(page.getTuple(2))).containsExactly(10, 20, 30);

    redo.apply(
        new RecordBuilder(RecordType.BTREE_INSERT_POSTING, new ByteWriter().writeUint16(3)),
        new Block(
            0, 1, new ByteWriter().writeUint16(1).writeBytes(encodeLeafEntry(5, 15)).toArray()));
    assertThat(readHeapOffsets(page.getTuple(2))).containsExactly(10, 15, 20);
    assertThat(readHeapOffsets(page.getTuple(3))).containsExactly(30);

    // Delete item 1, and take positions 0 and 2 out of item 2.
    redo.apply(
        new BtreeRecords.DeleteItems(0, 1, 1).toVacuumRecord(),
        new Block(0, 1, encodeOffsets(1, 2, 2, 0, 2)));
    assertThat(readKeys(page)).containsExactly(5, 5, 9);
    assertThat(page.page().copyItem(1)).isEqualTo(encodeLeafEntry(5, 15));
  }

  @Test
  void maskHidesDeadItemHintsButNotLinks() {
    Page page = createLeaf(1, 0, 0, encodeLeafEntry(1, 1)).page();
    var other = new BtreePage(page.copy());
    other.page().setLinePointer(1, page.getLinePointer(1) | LinePointer.DEAD);
    other.setFlags(BtreePage.LEAF | BtreePage.HAS_GARBAGE);
    assertThat(PageEdits.findMaskedMismatch(page, other.page(), 1)).isEqualTo(-1);

    other.setLeftSibling(3);
    assertThat(PageEdits.findMaskedMismatch(page, other.page(), 1)).isEqualTo(8176);
  }
}

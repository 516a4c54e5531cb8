package walsim.engine.page;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.wal.Lsn;
import walsim.wal.MalformedWalException;
import walsim.wal.record.MapChange;

class PageTest {
  private static final int SPECIAL = 16;

  private static Page createEmptyPage() {
    var page = new Page();
    page.init(SPECIAL);
    return page;
  }

  private static int computeFreeSpace(List<byte[]> items) {
    return 8192
        - 24
        - SPECIAL
        - items.stream().mapToInt(item -> 4 + (item.length + 7) / 8 * 8).sum();
  }

  @Test
  void headerAndLinePointerHavePostgresLayout() {
    Page page = createEmptyPage();
    page.setLsn(Lsn.parse("1/2"));
    page.appendItem(new byte[13]);

    // LSN, checksum, flags, lower, upper, special, size and version, prune xid; then the pointer.
    assertThat(HexFormat.of().formatHex(page.bytes(), 0, 28))
        .isEqualToIgnoringWhitespace(
            "01000000 02000000 0000 0000 1c00 e01f f01f 0420 00000000 e09f1a00");
  }

  @Property(seed = "1", tries = 60)
  void editsMatchModelOfItems(@ForAll long seed) {
    var random = new Random(seed);
    Page page = createEmptyPage();
    var model = new ArrayList<byte[]>();
    for (int step = 0; step < 150; step++) {
      byte[] item = new byte[1 + random.nextInt(500)];
      random.nextBytes(item);
      int index = random.nextInt(model.size() + 1);
      int choice = index == model.size() ? 9 : random.nextInt(10);
      switch (choice) {
        case 0 -> {
          page.deleteItem(index + 1);
          model.remove(index);
        }
        case 1 -> {
          int[] deletedOffsets =
              IntStream.rangeClosed(1, model.size()).filter(_ -> random.nextInt(8) == 0).toArray();
          page.deleteItems(deletedOffsets);
          for (int i = deletedOffsets.length - 1; i >= 0; i--) {
            model.remove(deletedOffsets[i] - 1);
          }
        }
        case 2 ->
            applyIfItFits(
                model,
                items -> items.set(index, item),
                () -> page.overwriteItem(index + 1, item, item.length));
        default ->
            applyIfItFits(
                model,
                items -> items.add(index, item),
                () -> page.insertItem(index + 1, item, 0, item.length));
      }
      assertThat(page.upper() - page.lower()).isEqualTo(computeFreeSpace(model));
      byte[][] items =
          IntStream.rangeClosed(1, page.maxOffset())
              .mapToObj(page::copyItem)
              .toArray(byte[][]::new);
      assertThat(Arrays.deepEquals(items, model.toArray()))
          .as("items after step %d", step)
          .isTrue();
    }
  }

  private static void applyIfItFits(
      List<byte[]> model, Consumer<List<byte[]>> change, Runnable edit) {
    var changed = new ArrayList<>(model);
    change.accept(changed);
    if (computeFreeSpace(changed) >= 0) {
      edit.run();
      change.accept(model);
    } else {
      assertThatThrownBy(edit::run).hasMessage("the page has too little free space for the item");
    }
  }

  @Test
  void compactionPacksItemsInPointerOrder() {
    Page page = createEmptyPage();
    for (int length : new int[] {8, 16, 24}) {
      page.insertItem(1, new byte[length], 0, length);
    }
    page.compact();

    assertThat(IntStream.of(1, 2, 3).map(page::getItemPosition))
        .containsExactly(8176 - 24, 8176 - 40, 8176 - 48);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3})
  void offsetOutsideThePageIsMalformed(int offset) {
    Page page = createEmptyPage();
    page.appendItem(new byte[8]);

    assertThatThrownBy(() -> page.insertItem(offset, new byte[8], 0, 8))
        .hasMessage("the page has no item at offset " + offset);
    assertThatThrownBy(() -> page.deleteItem(offset))
        .hasMessage("the page has no item at offset " + offset);
    assertThatThrownBy(() -> page.allocateItem(offset, 8))
        .isInstanceOf(MalformedWalException.class);
  }

  @Test
  void tidsSortByUnsignedBlockAndAreStoredHighHalfFirst() {
    byte[] stored = new byte[Tid.SIZE];
    Tid.write(stored, 0, Tid.of(0x10002, 3));

    assertThat(stored).containsExactly(1, 0, 2, 0, 3, 0);
    assertThat(List.of(Tid.NONE, Tid.MIN, Tid.of(0, 0xFFFF), Tid.of(1, 1), Tid.of(-2, 1), Tid.MAX))
        .isSorted();
  }

  @Test
  void visibilityMapHasTwoBitsForEachHeapPage() {
    var map = new Page();
    for (int block = 0; block < 9; block++) {
      assertThat(VisibilityMap.setBits(map, block, MapChange.BOTH_BITS)).isTrue();
    }
    assertThat(VisibilityMap.setBits(map, 0, MapChange.BOTH_BITS)).isFalse();
    VisibilityMap.clearBits(map, 1, MapChange.ALL_FROZEN);
    VisibilityMap.clearBitsFrom(map, 5);

    assertThat(Arrays.copyOfRange(map.bytes(), 24, 27)).containsExactly(0b11_11_01_11, 0b11, 0);
    assertThat(IntStream.of(0, 32_672, 32_673).map(VisibilityMap::getMapBlockCount))
        .containsExactly(0, 1, 2);
  }
}

package walsim.analysis.index;

import java.nio.ByteBuffer;
import java.util.Random;
import walsim.analysis.index.IndexProblem.Kind;

/**
 * Changes to the file of a newly built index of three levels on one text column. In such a file,
 * block 3 is the first page of level 1, and blocks 4 to 6 are consecutive leaves.
 */
enum IndexDamage {
  METAPAGE_MAGIC(Kind.METAPAGE),
  ZEROED_LEAF(Kind.PAGE),
  WRONG_LEVEL(Kind.PAGE),
  DELETED_FLAG(Kind.PAGE),
  LEFT_LINK(Kind.SIBLING_LINK),
  RIGHT_LINK_SKIPS_LEAF(Kind.SIBLING_LINK),
  LINKS_FORM_CYCLE(Kind.SIBLING_LINK),
  DOWNLINK(Kind.DOWNLINK),
  LINE_POINTER_LENGTH(Kind.TUPLE),
  SWAPPED_ENTRIES(Kind.KEY_ORDER),
  RAISED_HIGH_KEY(Kind.HIGH_KEY),
  LOST_ENTRY(Kind.MISSING_ENTRY),
  CHANGED_KEY(Kind.MISSING_ENTRY),
  TID_PAST_HEAP_END(Kind.HEAP);

  private static final int PAGE_SIZE = 8192;
  private static final int PARENT = 3 * PAGE_SIZE;
  private static final int LEAF = 5 * PAGE_SIZE;
  private static final int LOWER = 12;
  private static final int HEADER_SIZE = 24;
  private static final int LEFT = PAGE_SIZE - 16;
  private static final int RIGHT = LEFT + 4;
  private static final int LEVEL = LEFT + 8;
  private static final int FLAGS = LEFT + 12;

  /** A position in a tuple that is within the key's padding, after its distinguishing digits. */
  private static final int KEY_PADDING = 40;

  final Kind expectedKind;

  IndexDamage(Kind expectedKind) {
    this.expectedKind = expectedKind;
  }

  void applyTo(ByteBuffer file) {
    switch (this) {
      case METAPAGE_MAGIC -> file.putInt(HEADER_SIZE, 0);
      case ZEROED_LEAF -> file.put(LEAF, new byte[PAGE_SIZE]);
      case WRONG_LEVEL -> file.putInt(LEAF + LEVEL, 1);
      case DELETED_FLAG -> file.put(LEAF + FLAGS, (byte) 5);
      case LEFT_LINK -> file.putInt(LEAF + LEFT, 1);
      case RIGHT_LINK_SKIPS_LEAF -> file.putInt(LEAF + RIGHT, 7);
      case LINKS_FORM_CYCLE -> file.putInt(LEAF + RIGHT, 4).putInt(LEAF - PAGE_SIZE + LEFT, 5);
      case DOWNLINK -> file.putShort(getTuplePosition(file, PARENT, 5) + 2, (short) 6);
      case LINE_POINTER_LENGTH -> {
        int pointer = getPointerPosition(LEAF, 3);
        file.putInt(pointer, file.getInt(pointer) - (8 << 17));
      }
      case SWAPPED_ENTRIES -> {
        int third = file.getInt(getPointerPosition(LEAF, 3));
        file.putInt(getPointerPosition(LEAF, 3), file.getInt(getPointerPosition(LEAF, 4)));
        file.putInt(getPointerPosition(LEAF, 4), third);
      }
      case RAISED_HIGH_KEY -> file.put(getTuplePosition(file, LEAF, 1) + KEY_PADDING, (byte) 'z');
      case LOST_ENTRY -> file.putShort(LEAF + LOWER, (short) (file.getShort(LEAF + LOWER) - 4));
      case CHANGED_KEY -> file.put(getTuplePosition(file, LEAF, 3) + KEY_PADDING, (byte) 'z');
      case TID_PAST_HEAP_END -> file.putShort(getTuplePosition(file, LEAF, 3), (short) 1);
    }
  }

  /** Changes one byte of a page's header, line pointers, special space or a tuple's beginning. */
  static void applyRandomDamage(ByteBuffer file, Random random) {
    int page = random.nextInt(file.capacity() / PAGE_SIZE) * PAGE_SIZE;
    int itemCount = (file.getShort(page + LOWER) - HEADER_SIZE) / 4;
    int position =
        switch (page == 0 ? 0 : random.nextInt(4)) {
          case 0 -> page + random.nextInt(LOWER, HEADER_SIZE + 4 * itemCount);
          case 1 -> page + random.nextInt(LEFT, PAGE_SIZE);
          default ->
              getTuplePosition(file, page, 1 + random.nextInt(itemCount)) + random.nextInt(16);
        };
    int mask = random.nextBoolean() ? 1 << random.nextInt(8) : random.nextInt(1, 256);
    file.put(position, (byte) (file.get(position) ^ mask));
  }

  private static int getPointerPosition(int page, int offset) {
    return page + HEADER_SIZE + 4 * (offset - 1);
  }

  private static int getTuplePosition(ByteBuffer file, int page, int offset) {
    return page + (file.getInt(getPointerPosition(page, offset)) & 0x7FFF);
  }
}

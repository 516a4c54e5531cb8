package walsim.engine.page;

import walsim.wal.Bytes;

/** The data checksum of a page (pg_checksum_page): 32 FNV sums in parallel, folded into 16 bits. */
public final class PageChecksum {

  private static final int FNV_PRIME = 16777619;
  private static final int LANE_COUNT = 32;

  /** The initial value of each sum. These constants are part of PostgreSQL's format. */
  private static final int[] SEEDS = {
    0x5B1F36E9, 0xB8525960, 0x02AB50AA, 0x1DE66D2A, 0x79FF467A, 0x9BB9F8A3, 0x217E7CD2, 0x83E13D2C,
    0xF8D4474F, 0xE39EB970, 0x42C6AE16, 0x993216FA, 0x7B093B5D, 0x98DAFF3C, 0xF718902A, 0x0B1C9CDB,
    0xE58F764B, 0x187636BC, 0x5D7B3BB1, 0xE73DE7DE, 0x92BEC979, 0xCCA6C0B2, 0x304A0979, 0x85AA43D4,
    0x783125BB, 0x6CA8EAA2, 0xE407EAC6, 0x4B5CFC3E, 0x9FBF8C76, 0x15CA20BE, 0xF2CA9FD3, 0x959BD756
  };

  private PageChecksum() {}

  /** Stores the checksum of {@code page} as block {@code block}. An uninitialized page has none. */
  public static void storeChecksum(Page page, int block) {
    if (!page.isNew()) {
      page.setChecksum(calculate(page, block));
    }
  }

  /** The checksum that the page should store. The page is unchanged on return. */
  static int calculate(Page page, int block) {
    byte[] bytes = page.bytes();
    int stored = page.getChecksum();
    page.setChecksum(0);
    int[] sums = SEEDS.clone();
    for (int offset = 0; offset < Page.SIZE; offset += LANE_COUNT * Integer.BYTES) {
      for (int lane = 0; lane < LANE_COUNT; lane++) {
        sums[lane] = mix(sums[lane] ^ Bytes.getInt32(bytes, offset + lane * Integer.BYTES));
      }
    }
    page.setChecksum(stored);
    int folded = block;
    for (int sum : sums) {
      folded ^= mix(mix(sum));
    }
    return Integer.remainderUnsigned(folded, 0xFFFF) + 1;
  }

  private static int mix(int value) {
    return value * FNV_PRIME ^ value >>> 17;
  }
}

package walsim.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import walsim.analysis.replay.WalOpener;
import walsim.engine.page.Page;
import walsim.engine.page.PageEdits;
import walsim.postgres.RecordedWalFixture;
import walsim.wal.BlockRef;
import walsim.wal.ForkNumber;
import walsim.wal.Lsn;
import walsim.wal.MalformedWalException;
import walsim.wal.PostgresVersion;
import walsim.wal.ReadableWal;
import walsim.wal.RecordHeader;
import walsim.wal.RecordKind;
import walsim.wal.Rmgr;
import walsim.wal.WalRecord;
import walsim.wal.segment.SegmentFiles;

/**
 * Applies recorded heap and B-tree records after corrupting the record, its page or both. Decoding
 * and page edits must succeed or throw {@link MalformedWalException}; any other exception would be
 * reported as a bug in walsim.
 */
class CorruptedPageTest {
  private static final int BLOCKS_PER_KIND = 20;
  private static final int MUTATIONS_PER_BLOCK = 100;
  private static final int[] BOUNDARY_BYTES = {0, 1, 0x1F, 0x20, 0x7F, 0x80, 0xFF};

  private final SplittableRandom random = new SplittableRandom(1);
  private final Map<List<Object>, Page> pages = new HashMap<>();
  private final Map<RecordKind, Integer> blockCounts = new HashMap<>();
  private int appliedCount;
  private int rejectedCount;

  @ParameterizedTest
  @EnumSource
  void corruptedEditSucceedsOrThrowsMalformedWalException(PostgresVersion version) {
    try (ReadableWal wal =
        WalOpener.open(
            List.of(new RecordedWalFixture(version.major()).getWalDirectory()),
            SegmentFiles.LATEST_TIMELINE)) {
      wal.scan(Lsn.NONE, this::replayRecord);
    }

    assertThat(appliedCount).isGreaterThan(1000);
    assertThat(rejectedCount).isGreaterThan(1000);
  }

  private boolean replayRecord(WalRecord record) {
    boolean hasEdits = List.of(Rmgr.HEAP, Rmgr.HEAP2, Rmgr.BTREE).contains(record.kind().rmgr());
    for (BlockRef block : record.listBlocks()) {
      List<Object> key = List.of(block.locator(), block.fork(), block.blockNumber());
      if (block.appliesImage() || block.willInit()) {
        pages.put(key, new Page());
      }
      Page page = pages.get(key);
      if (block.appliesImage()) {
        block.restoreImage(page.bytes());
      } else if (page != null && hasEdits && block.fork() == ForkNumber.MAIN) {
        if (blockCounts.merge(record.kind(), 1, Integer::sum) <= BLOCKS_PER_KIND) {
          for (int i = 0; i < MUTATIONS_PER_BLOCK; i++) {
            applyMutated(record, block.id(), page.copy());
          }
        }
        PageEdits.apply(record, block, page);
      }
    }
    return true;
  }

  private void applyMutated(WalRecord original, int blockId, Page page) {
    // The array ends with the record, so that a read past its end throws.
    byte[] bytes =
        Arrays.copyOfRange(
            original.bytes(), original.offset(), original.offset() + original.length());
    int lower = Math.max(page.lower(), Page.HEADER_SIZE);
    int upper = page.upper();
    for (int remaining = random.nextInt(1, 6); remaining > 0; remaining--) {
      switch (random.nextInt(5)) {
        case 0 -> mutateByte(bytes, RecordHeader.SIZE, bytes.length);
        case 1 -> mutateByte(bytes, Math.max(RecordHeader.SIZE, bytes.length - 16), bytes.length);
        case 2 -> mutateByte(page.bytes(), 0, Page.HEADER_SIZE);
        case 3 -> mutateByte(page.bytes(), 0, lower);
        default -> mutateByte(page.bytes(), Math.min(upper, Page.SIZE - 1), Page.SIZE);
      }
    }
    try {
      WalRecord record =
          new WalRecord(original.version()).decode(bytes, 0, original.lsn(), original.endLsn());
      PageEdits.apply(record, record.getBlock(blockId), page);
      assertThat(PageEdits.findMaskedMismatch(page, page, 0)).isEqualTo(-1);
      appliedCount++;
    } catch (MalformedWalException _) {
      rejectedCount++;
    }
  }

  private void mutateByte(byte[] bytes, int fromIndex, int toIndex) {
    bytes[random.nextInt(fromIndex, toIndex)] =
        (byte)
            (random.nextBoolean()
                ? BOUNDARY_BYTES[random.nextInt(BOUNDARY_BYTES.length)]
                : random.nextInt());
  }
}

package walsim.wal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WalLayoutTest {
  private static final int MEGABYTE = 1 << 20;

  private final WalLayout layout = new WalLayout(MEGABYTE);

  private static boolean isInHeader(long lsn) {
    return lsn % MEGABYTE < 40 || lsn % 8192 < 24;
  }

  @Property(seed = "1", tries = 500)
  void recordEndMatchesWordByWordModel(
      @ForAll @IntRange(min = 1, max = 3000) int wordsBeforeSegment,
      @ForAll @IntRange(min = 24, max = 30_000) int length) {
    long start = 4096L * MEGABYTE - 8L * wordsBeforeSegment;
    Assume.that(!isInHeader(start));
    long end = start;
    for (int left = length; left > 0; end += 8) {
      left -= isInHeader(end) ? 0 : 8;
    }
    assertThat(layout.getRecordEndLsn(start, length)).isEqualTo(end);
  }

  @Test
  void endOnPageBoundaryExcludesTheNextHeader() {
    assertThat(layout.getRecordEndLsn(8192 - 32, 32)).isEqualTo(8192);
    assertThat(layout.getRecordEndLsn(8192 - 32, 33)).isEqualTo(8192 + 24 + 8);
  }

  @ParameterizedTest
  @CsvSource({"0x100000, 0x100028", "0x102000, 0x102018", "0x102040, 0x102040"})
  void recordStartsAfterThePageHeader(long end, long start) {
    assertThat(layout.getRecordStartLsn(end)).isEqualTo(start);
  }

  @ParameterizedTest
  @CsvSource({
    "16, 1, 0/16B3748, 000000010000000000000001",
    "16, 10, 0/FF000028, 0000000A00000000000000FF",
    "16, 1, 1/28, 000000010000000100000000",
    "1, 2, 3/FFF00028, 000000020000000300000FFF",
    "1024, 1, 5/C0000028, 000000010000000500000003"
  })
  void namesSegmentsAsPostgresDoes(int megabytes, int timeline, String lsn, String name) {
    var sized = new WalLayout(megabytes * MEGABYTE);
    assertThat(sized.formatSegmentName(timeline, sized.getSegmentNumber(Lsn.parse(lsn))))
        .isEqualTo(name);
  }

  @Property(seed = "2", tries = 200)
  void batchSplitsAtTheFirstRecordThatStartsAtOrAfterAnLsn(
      @ForAll @Size(min = 1, max = 8) List<@IntRange(max = 9000) Integer> sizes,
      @ForAll @IntRange(max = 8) int index,
      @ForAll @IntRange(min = -1, max = 1) int nudge) {
    var wal = new MemoryWal(layout, 1, Lsn.NONE);
    WalBatch batch = wal.appendRecords(sizes.stream().mapToInt(size -> size).toArray());
    long lsn = wal.entries().get(1 + index % sizes.size()).lsn() + nudge;
    List<MemoryWal.Entry> later = wal.getEntriesFrom(lsn);
    WalBatch head = batch.sliceUntil(lsn, layout);

    assertThat(MemoryWal.readEntries(wal, lsn)).isEqualTo(later);
    assertThat(head.endLsn()).isEqualTo(wal.entries().get(sizes.size() - later.size()).endLsn());
    assertThat(head.length() + batch.sliceFrom(lsn, layout).length()).isEqualTo(batch.length());
  }
}

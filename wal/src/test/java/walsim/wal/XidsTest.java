package walsim.wal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The model is the full xid, which never wraps. */
class XidsTest {
  private static final int FROZEN = 2;

  private static final long EPOCH = 1L << 32;

  /** Normal full xids, less than 2^31 apart, around the wraparound or around the sign change. */
  @Provide
  Arbitrary<List<Long>> generateNearbyXids() {
    Arbitrary<Long> distances =
        Arbitraries.oneOf(
            Arbitraries.longs().between(-8, 8),
            Arbitraries.longs().between(1 - EPOCH / 4, EPOCH / 4 - 1));
    return Arbitraries.of(EPOCH, EPOCH + EPOCH / 2)
        .flatMap(centre ->
            distances
                .map(distance -> centre + distance)
                .filter(full -> full % EPOCH >= 3)
                .list()
                .uniqueElements()
                .ofMinSize(2)
                .ofMaxSize(12));
  }

  private static int[] truncateToXids(List<Long> full) {
    return full.stream().mapToInt(Long::intValue).toArray();
  }

  @Property(seed = "1", tries = 300)
  void comparesAsFullXidsDo(@ForAll("generateNearbyXids") List<Long> full) {
    long a = full.get(0);
    long b = full.get(1);
    assertThat(Xids.precedes((int) a, (int) b)).isEqualTo(a < b);
    assertThat(Xids.precedes((int) a, (int) a)).isFalse();
    assertThat(Xids.getOlder((int) a, (int) b)).isEqualTo((int) Math.min(a, b));
    assertThat(Xids.getNewest((int) a, truncateToXids(full)))
        .isEqualTo(Collections.max(full).intValue());
    assertThat(Xids.toFullXid((int) a, b)).isEqualTo(a);
  }

  @Property(seed = "2", tries = 300)
  void sortsAndSearchesAsFullXidsDo(@ForAll("generateNearbyXids") List<Long> full) {
    List<Long> present = full.subList(1, full.size());
    int[] xids = truncateToXids(present);
    Xids.sort(xids);

    assertThat(xids).containsExactly(truncateToXids(present.stream().sorted().toList()));
    for (int i = 0; i < xids.length; i++) {
      assertThat(Xids.indexOf(xids, 0, xids.length, xids[i])).isEqualTo(i);
    }
    assertThat(Xids.indexOf(xids, 0, xids.length, full.get(0).intValue())).isEqualTo(-1);
  }

  @ParameterizedTest
  @CsvSource({"3, 4", "2147483647, 2147483648", "4294967294, 4294967295", "4294967295, 3"})
  void incrementSkipsTheSpecialXids(long xid, String next) {
    assertThat(Xids.format(Xids.getNext((int) xid))).isEqualTo(next);
    assertThat(Xids.getPrevious(Integer.parseUnsignedInt(next))).isEqualTo((int) xid);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, Integer.MAX_VALUE, Integer.MIN_VALUE, -1})
  void frozenPrecedesEveryNormalXidAndNoneIsNoValue(int xid) {
    assertThat(Xids.precedes(FROZEN, xid)).isTrue();
    assertThat(Xids.precedes(xid, FROZEN)).isFalse();
    assertThat(
            List.of(
                Xids.getOlder(Xids.NONE, xid),
                Xids.getOlder(xid, Xids.NONE),
                Xids.getNewer(xid, Xids.NONE)))
        .containsOnly(xid);
  }
}

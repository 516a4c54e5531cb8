package walsim.standby;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Random;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.engine.xact.XidList;

class KnownAssignedXidsTest {
  private static final long WRAP = 1L << 32;

  private final KnownAssignedXids known = new KnownAssignedXids(10);

  private static int[] collectXidsBefore(int xmax, KnownAssignedXids known) {
    var xids = new XidList();
    known.collectXids(xmax, xids);
    return xids.toArray();
  }

  /** The model uses 64-bit xids, so it has no wraparound. */
  @Property(tries = 60, seed = "1", shrinking = ShrinkingMode.OFF)
  void matchesSortedSetModelAcrossWraparound(@ForAll long seed) {
    var random = new Random(seed);
    var xids = new KnownAssignedXids(100_000);
    var model = new TreeSet<Long>();
    long first = (random.nextBoolean() ? WRAP : WRAP / 2) - random.nextInt(1, 600);
    long next = first;
    for (int step = 0; step < 400; step++) {
      long randomXid = skipSpecialXids(random.nextLong(Math.max(first, next - 300), next + 2));
      int operation = random.nextInt(100);
      if (operation < 40) {
        long last = skipSpecialXids(next + random.nextInt(30));
        xids.add((int) next, (int) last);
        LongStream.rangeClosed(next, last)
            .map(KnownAssignedXidsTest::skipSpecialXids)
            .forEach(model::add);
        next = skipSpecialXids(last + 1);
      } else if (operation < 97) {
        for (long xid = randomXid, end = randomXid + random.nextInt(60); xid <= end; xid++) {
          xids.remove((int) xid);
          model.remove(xid);
        }
      } else {
        xids.removeBefore((int) randomXid, xid -> xid % 7 == 0);
        model.headSet(randomXid).removeIf(xid -> xid.intValue() % 7 != 0);
      }
      for (long xmax : new long[] {randomXid, next}) {
        assertThat(collectXidsBefore((int) xmax, xids))
            .isEqualTo(model.headSet(xmax).stream().mapToInt(Long::intValue).toArray());
      }
    }
    assertThat(next).isGreaterThan(first + 600);
  }

  /** Skips the three special xids. */
  private static long skipSpecialXids(long fullXid) {
    return fullXid % WRAP < 3 ? WRAP + 3 : fullXid;
  }

  @ParameterizedTest
  @ValueSource(ints = {104, 105})
  void outOfOrderXidIsRejected(int xid) {
    known.add(105, 105);
    assertThatThrownBy(() -> known.add(xid, xid))
        .hasMessage("out-of-order XID insertion in KnownAssignedXids");
  }

  @Test
  void addingASpecialXidFailsAnAssertion() {
    assertThatThrownBy(() -> known.add(2, 2))
        .isInstanceOf(AssertionError.class)
        .hasMessage("special xid 2 cannot be running");
  }

  @Test
  void xidsThatSpanHalfOfTheXidSpaceAreRejected() {
    known.add(100, 100);
    known.add(2_000_000_000, 2_000_000_000);
    assertThatThrownBy(() -> known.add(-1_000_000_000, -1_000_000_000))
        .hasMessage("out-of-order XID insertion in KnownAssignedXids");
  }

  @Test
  void capacityCountsOnlyTheXidsThatRemain() {
    known.add(100, 109);
    known.remove(104);
    known.remove(104);
    known.add(110, 110);
    assertThatThrownBy(() -> known.add(111, 111)).hasMessage("too many KnownAssignedXids");
  }

  @Test
  void rangeAboveMaxCapacityIsRejected() {
    var largeArray = new KnownAssignedXids(17_000_000);
    largeArray.add(100, 1_000_000);
    assertThatThrownBy(() -> largeArray.add(1_000_001, 2_000_000))
        .hasMessage("too many KnownAssignedXids");
  }

  @Test
  void snapshotsOverflowUpToTheLastOverflowedXid() {
    assertThat(known.isOverflowedAt(-5)).isFalse();
    known.advanceLastOverflowedXid(4);
    known.advanceLastOverflowedXid(-2);
    assertThat(IntStream.of(-5, 4, 5).filter(known::isOverflowedAt)).containsExactly(-5, 4);
  }

  @Test
  void overflowIsClearedOnceTheOldestRunningXidFollowsIt() {
    known.advanceLastOverflowedXid(200);
    known.removeBefore(200, _ -> false);
    assertThat(known.isOverflowedAt(150)).isTrue();
    known.removeBefore(201, _ -> false);
    assertThat(known.isOverflowedAt(150)).isFalse();
  }

  @Test
  void clearingAllowsOlderXidsAgainAndEndsTheOverflow() {
    known.add(100, 109);
    known.advanceLastOverflowedXid(109);
    known.clear();
    known.add(50, 51);
    assertThat(collectXidsBefore(200, known)).containsExactly(50, 51);
    assertThat(known.isOverflowedAt(50)).isFalse();
  }
}

package walsim.wal.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import walsim.wal.MalformedWalException;
import walsim.wal.MemoryWal;
import walsim.wal.PostgresVersion;
import walsim.wal.RelFileLocator;

class PrepareRecordTest {
  private static List<RelFileLocator> createLocators(int first, int count) {
    return IntStream.range(first, first + count)
        .mapToObj(file -> new RelFileLocator(1663, 5, file))
        .toList();
  }

  private static PrepareRecord prepare(
      String gid, int[] subxids, int onCommit, int onAbort, int locks) {
    return new PrepareRecord(
        1000,
        gid,
        5,
        77,
        subxids,
        createLocators(100, onCommit),
        createLocators(200, onAbort),
        List.of(Invalidation.ofRelation(5, 16384)),
        IntStream.range(0, locks)
            .mapToObj(i -> new PrepareRecord.HeldLock(i, 5, 16384 + i, 9, 8 - i))
            .toList());
  }

  @Property(seed = "1", tries = 100)
  void recordAndFileRoundTripWithAnyPadding(
      @ForAll @StringLength(max = 20) String gid,
      @ForAll @Size(max = 5) int[] subxids,
      @ForAll @IntRange(max = 3) int onCommit,
      @ForAll @IntRange(max = 3) int onAbort,
      @ForAll @IntRange(max = 3) int locks) {
    PrepareRecord prepare = prepare(gid, subxids, onCommit, onAbort, locks);

    assertThat(PrepareRecord.of(MemoryWal.decodeRecord(prepare.toRecord().encode())))
        .usingRecursiveComparison()
        .isEqualTo(prepare);
    assertThat(PrepareRecord.ofFile(prepare.toFile(), PostgresVersion.NATIVE))
        .usingRecursiveComparison()
        .isEqualTo(prepare);
  }

  @Test
  void truncatedOrCorruptedFileFailsTheChecksum() {
    byte[] file = prepare("p1", new int[] {1001}, 1, 1, 1).toFile();
    for (int at = 0; at < file.length; at++) {
      byte[] flipped = file.clone();
      flipped[at] ^= 1;
      for (byte[] damaged : List.of(flipped, Arrays.copyOf(file, at))) {
        assertThatThrownBy(() -> PrepareRecord.ofFile(damaged, PostgresVersion.NATIVE))
            .isInstanceOf(MalformedWalException.class)
            .hasMessage("incorrect CRC");
      }
    }
  }

  @Test
  void eachOutcomeDropsItsOwnFilesAndOnlyCommitInvalidates() {
    PrepareRecord prepare = prepare("p1", new int[] {1001}, 1, 2, 1);

    assertThat(prepare.createEndRecord(true, 0).droppedFiles()).isEqualTo(createLocators(100, 1));
    assertThat(prepare.createEndRecord(true, 0).invalidations()).hasSize(1);
    assertThat(prepare.createEndRecord(false, 0).droppedFiles()).isEqualTo(createLocators(200, 2));
    assertThat(prepare.createEndRecord(false, 0).invalidations()).isEmpty();
  }

  @Test
  void unknownLockModeIsMalformed() {
    byte[] bytes =
        new PrepareRecord(
                9,
                "g",
                5,
                0,
                new int[0],
                List.of(),
                List.of(),
                List.of(),
                List.of(new PrepareRecord.HeldLock(0, 5, 6, 0, 8)))
            .toRecord()
            .encode();
    // The mode comes before the padding and the entry that ends the list.
    bytes[bytes.length - 16] = 9;

    assertThatThrownBy(() -> PrepareRecord.of(MemoryWal.decodeRecord(bytes)))
        .isInstanceOf(MalformedWalException.class)
        .hasMessageContaining("lock mode 9");
  }
}

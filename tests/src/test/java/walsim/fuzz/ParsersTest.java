package walsim.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import walsim.wal.ByteWriter;

/** Runs the fuzz targets on deterministic mutations of their seed inputs. */
class ParsersTest {
  private static final int MUTATION_COUNT = Integer.getInteger("walsim.cases", 150);

  /** BackupMetadataFuzzTest mutates backups, where their tools are installed. */
  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "BACKUPS")
  void mutatedInputIsAcceptedOrRejectedAsInputError(Parser parser, @TempDir Path scratch) {
    try (Parser.Target target = parser.createTarget(scratch)) {
      assertMutationsAreHandled(target);
    }
  }

  private static void assertMutationsAreHandled(Parser.Target target) {
    var random = new SplittableRandom(Long.getLong("walsim.seed", 1));
    int rejectedCount = 0;
    for (int i = 0; i < MUTATION_COUNT; i++) {
      rejectedCount +=
          target.rejectsInput(
                  mutateInput(target.seeds().get(random.nextInt(target.seeds().size())), random))
              ? 1
              : 0;
    }

    assertThat(target.seeds().stream().limit(5)).anyMatch(seed -> !target.rejectsInput(seed));
    assertThat(rejectedCount).isPositive();
  }

  private static byte[] mutateInput(byte[] seed, RandomGenerator random) {
    int indexLimit = random.nextBoolean() ? Math.min(64, seed.length) : seed.length;
    int index = random.nextInt(indexLimit);
    return switch (random.nextInt(4)) {
      case 0 -> Arrays.copyOf(seed, index);
      case 1 ->
          new ByteWriter().writeBytes(seed).writeBytes(seed, index, seed.length - index).toArray();
      default -> {
        byte[] flipped = seed.clone();
        flipped[index] ^= (byte) (1 << random.nextInt(8));
        yield flipped;
      }
    };
  }
}

package walsim.wal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.ByteArrayOutputStream;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class PglzTest {
  private static final int LIMIT = 8192;

  /** Encodes random pglz items, and builds the expected output in parallel. */
  @Property(tries = 300, seed = "1")
  void literalsAndBackReferencesDecompressToExpectedBytes(@ForAll long seed) {
    var random = new SplittableRandom(seed);
    var packed = new ByteArrayOutputStream();
    byte[] expected = new byte[LIMIT];
    int size = 0;
    for (int groups = random.nextInt(4); groups > 0; groups--) {
      int control = random.nextInt(256) & (size == 0 ? ~1 : ~0);
      packed.write(control);
      for (int item = 0; item < 8; item++) {
        if ((control >> item & 1) == 0) {
          expected[size] = (byte) random.nextInt();
          packed.write(expected[size++]);
          continue;
        }
        int distance = 1 + random.nextInt(Math.min(size, 4095));
        int length = random.nextInt(3, random.nextBoolean() ? 20 : 274);
        packed.write(distance >> 8 << 4 | Math.min(15, length - 3));
        packed.write(distance);
        if (length >= 18) {
          packed.write(length - 18);
        }
        for (int end = size + length; size < end; size++) {
          expected[size] = expected[size - distance];
        }
      }
    }
    byte[] out = new byte[LIMIT];

    assertThat(Pglz.decompress(new ByteReader(packed.toByteArray()), out, LIMIT)).isEqualTo(size);
    assertThat(out).isEqualTo(expected);
  }

  @Property(tries = 500, seed = "1")
  void anyBytesAreMalformedOrStayWithinTheLimit(@ForAll byte[] bytes) {
    Throwable thrown =
        catchThrowable(() -> Pglz.decompress(new ByteReader(bytes), new byte[64], 64));

    assertThat(thrown == null || thrown instanceof MalformedWalException).as("%s", thrown).isTrue();
  }
}

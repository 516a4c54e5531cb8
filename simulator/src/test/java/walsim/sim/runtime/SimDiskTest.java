package walsim.sim.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Compares the simulated disk with a byte array as the reference model. */
class SimDiskTest {
  @Property(seed = "1", tries = 100)
  void readsReturnWritesAndOnlyForcedWritesSurvivePowerFailure(@ForAll long seed) {
    var random = new Random(seed);
    try (var carriers = new CarrierThreadPool();
        var disk = new SimDisk(new Scheduler(carriers))) {
      byte[] current = {1};
      byte[] durable = current.clone();
      disk.replace("f", current);
      for (int step = 0; step < 30; step++) {
        int position = random.nextInt(30_000);
        switch (random.nextInt(5)) {
          case 0 -> {
            disk.force();
            durable = current.clone();
          }
          case 1 -> {
            disk.discardUnforcedWrites();
            current = durable.clone();
          }
          case 2 -> {
            disk.resize("f", position);
            current = Arrays.copyOf(current, position);
          }
          default -> {
            byte[] bytes = new byte[random.nextInt(1, 10_000)];
            random.nextBytes(bytes);
            disk.write("f", position, bytes);
            current = Arrays.copyOf(current, Math.max(current.length, position + bytes.length));
            System.arraycopy(bytes, 0, current, position, bytes.length);
          }
        }
        byte[] read = new byte[(int) disk.size("f")];
        disk.read("f", 0, read);
        assertThat(read).isEqualTo(current);
      }
    }
  }

  @Property(seed = "1", tries = 20)
  void tornWriteIsAtomicPerSector(@ForAll long seed) {
    try (var carriers = new CarrierThreadPool();
        var disk = new SimDisk(new Scheduler(carriers))) {
      byte[] bytes = new byte[64 * 4096];
      disk.replace("f", bytes);
      Arrays.fill(bytes, (byte) 1);
      disk.write("f", 0, bytes);

      disk.forceRandomSubset(new Random(seed));
      disk.discardUnforcedWrites();

      byte[] torn = disk.readAll("f");
      assertThat(torn).hasSameSizeAs(bytes).contains((byte) 0, (byte) 1);
      assertThat(IntStream.range(0, torn.length)).allMatch(at -> torn[at] == torn[at - at % 4096]);
    }
  }
}

package walsim.engine.runtime.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.engine.runtime.Disk;
import walsim.wal.FileIo;

class DiskTest {
  private static final int PAGE = 8192;
  private static final List<String> NAMES = List.of("1", "2", "3");

  @TempDir Path root;

  /** Makes random changes to both a disk and a map of its files, and compares them. */
  private static void applyRandomOperations(Disk disk, Map<String, byte[]> model, long seed) {
    var random = new Random(seed);
    for (int step = 0; step < 100; step++) {
      String name = NAMES.get(random.nextInt(NAMES.size()));
      byte[] old = model.getOrDefault(name, new byte[0]);
      int position = random.nextInt(4) * PAGE;
      int choice = random.nextInt(6);
      if (choice == 0) {
        disk.delete("base/" + name);
        model.remove(name);
      } else if (choice == 1) {
        disk.resize("base/" + name, position);
        model.put(name, Arrays.copyOf(old, position));
      } else {
        byte[] page = new byte[PAGE];
        random.nextBytes(page);
        disk.write("base/" + name, position, page);
        model.put(name, Arrays.copyOf(old, Math.max(old.length, position + PAGE)));
        System.arraycopy(page, 0, model.get(name), position, PAGE);
      }
      assertMatchesModel(disk, model);
    }
  }

  private static void assertMatchesModel(Disk disk, Map<String, byte[]> model) {
    assertThat(disk.list("base")).containsExactlyElementsOf(model.keySet());
    for (String name : NAMES) {
      byte[] expected = model.getOrDefault(name, new byte[0]);
      byte[] read = new byte[5 * PAGE];
      Arrays.fill(read, (byte) 1);
      disk.read("base/" + name, 0, read);
      assertThat(disk.size("base/" + name))
          .isEqualTo(model.containsKey(name) ? expected.length : -1);
      assertThat(Arrays.mismatch(read, Arrays.copyOf(expected, read.length))).isEqualTo(-1);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void directoryAndOverlayMatchModelAndBaseIsUnchanged(long seed) {
    var model = new TreeMap<String, byte[]>();
    try (Disk base = new DirectoryDisk(root, false);
        Disk overlay = new OverlayDisk(base)) {
      applyRandomOperations(base, model, seed);
      applyRandomOperations(overlay, new TreeMap<>(model), -seed);
      assertMatchesModel(base, model);
    }
  }

  @Test
  void readOperationsCreateNoFiles() {
    try (Disk disk = new DirectoryDisk(root.resolve("absent"), true)) {
      assertMatchesModel(disk, Map.of());
    }
    assertThat(root).isEmptyDirectory();
  }

  @Test
  void openFileThatAnotherProcessRemovesIsAnErrorAndNotAnAbsentFile() {
    try (Disk disk = new DirectoryDisk(root, false)) {
      disk.write("base/1", 0, new byte[] {1});

      FileIo.deleteTree(root.resolve("base"));

      assertThatThrownBy(() -> disk.size("base/1")).hasMessageContaining("1 was moved or removed");
      assertThatThrownBy(() -> disk.list("base")).hasMessageContaining("1 was moved or removed");
    }
  }

  @Test
  void supportsMoreFilesThanTheOpenFileLimit() {
    try (Disk disk = new DirectoryDisk(root, false)) {
      for (int write = 0; write < 400; write++) {
        disk.write("base/" + write % 200, write / 200, new byte[] {(byte) write});
      }
      for (int file = 0; file < 200; file++) {
        assertThat(disk.readAll("base/" + file)).containsExactly(file, file + 200);
      }
    }
  }
}

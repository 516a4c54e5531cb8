package walsim.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.Test;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.live.OverlayDisk;
import walsim.engine.settings.RequiredParameters;
import walsim.wal.InputException;
import walsim.wal.record.Checkpoint;

class ControlFileTest {
  private static final ControlFile CONTROL =
      new ControlFile(
          -7,
          2,
          0x10000100,
          new Checkpoint(0x10000028, 2, 1, 1L << 33, 16400, 1000, 99, 1005),
          0x10000200,
          new RequiredParameters(100, 20, 64));

  private final Disk disk = new OverlayDisk(null);

  private byte[] writeControlFile() {
    CONTROL.write(disk);
    return disk.readAll(ControlFile.PATH);
  }

  private AbstractThrowableAssert<?, ?> assertRejected(byte[] contents) {
    disk.replace(ControlFile.PATH, contents);
    return assertThatThrownBy(() -> ControlFile.read(disk, "node"))
        .isInstanceOf(InputException.class)
        .hasMessageStartingWith("node/walsim.control ");
  }

  @Test
  void writtenFileIsReadBackUnchanged() {
    assertThat(writeControlFile())
        .hasSize(144)
        .startsWith('w', 'a', 'l', 's', 'i', 'm', 0, 0, 3, 0, 0, 0);
    assertThat(ControlFile.read(disk, "node")).isEqualTo(CONTROL);
  }

  @Test
  void truncationOrBitFlipAtAnyPositionIsRejected() {
    byte[] original = writeControlFile();
    for (int position = 0; position < original.length; position++) {
      byte[] flipped = original.clone();
      flipped[position] ^= 0x40;
      assertRejected(flipped)
          .hasMessageContaining(
              position < 8
                  ? "is not a walsim control file"
                  : position < 12 ? "has format version" : "has a wrong CRC");
      assertRejected(Arrays.copyOf(original, position));
    }
  }

  @Test
  void newerVersionIsReportedBeforeTheChecksumIsVerified() {
    byte[] newer = Arrays.copyOf(writeControlFile(), 200);
    newer[8] = 4;

    assertRejected(newer)
        .hasMessageEndingWith("has format version 4, and this walsim reads versions 1 to 3");
  }
}

package walsim.engine.xact;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.live.OverlayDisk;
import walsim.engine.runtime.live.SingleThreadedRuntime;
import walsim.wal.InputException;
import walsim.wal.PostgresVersion;
import walsim.wal.record.PrepareRecord;

class PreparedTransactionsTest {
  private final Disk disk = new OverlayDisk(null);
  private final PreparedTransactions prepared =
      new PreparedTransactions(new SingleThreadedRuntime(), disk);

  private static PrepareRecord createPrepareRecord(int xid) {
    return new PrepareRecord(
        xid, "p" + xid, 5, 0, new int[0], List.of(), List.of(), List.of(), List.of());
  }

  @Test
  void stateFileExistsOnlyFromCheckpointToTransactionEnd() {
    prepared.add(createPrepareRecord(1000), 200);
    prepared.add(createPrepareRecord(1001), 208);
    prepared.flush(200);
    assertThat(disk.list("pg_twophase")).containsExactly("000003E8");

    var restarted = new PreparedTransactions(new SingleThreadedRuntime(), disk);
    restarted.restore("node", PostgresVersion.NATIVE);
    assertThat(restarted.list()).extracting(PrepareRecord::gid).containsExactly("p1000");

    restarted.remove(1000);
    assertThat(disk.list("pg_twophase")).isEmpty();
  }

  @Test
  void errorNamesTheCorruptStateFile() {
    disk.replace("pg_twophase/000003E8", Arrays.copyOf(createPrepareRecord(1000).toFile(), 50));

    assertThatThrownBy(() -> prepared.restore("node", PostgresVersion.NATIVE))
        .isInstanceOf(InputException.class)
        .hasMessage("node/pg_twophase/000003E8 cannot be read: incorrect CRC");
  }
}

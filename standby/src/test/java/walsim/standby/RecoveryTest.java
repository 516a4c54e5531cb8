package walsim.standby;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import walsim.engine.Engine;
import walsim.engine.runtime.live.OverlayDisk;
import walsim.engine.settings.Settings;
import walsim.wal.Bytes;
import walsim.wal.InputException;
import walsim.wal.ReadableWal;
import walsim.wal.RecordBuilder;
import walsim.wal.TimelineHistory;
import walsim.wal.WalBatch;
import walsim.wal.WalLayout;
import walsim.wal.WalSource;
import walsim.wal.record.StandbyRecords;
import walsim.wal.record.XlogRecords;

class RecoveryTest {
  private static final long START_LSN = 0x100_0028;

  /** WAL metadata only: the tests pass batches to {@link Recovery#replayBatch} directly. */
  private record EmptyWal(String name, long systemId, WalLayout layout, TimelineHistory history)
      implements ReadableWal {
    @Override
    public WalSource read(long lsn) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
  }

  private static Recovery createRecovery(String... settings) {
    return new Recovery(
        Engine.create(
            new VirtualTime(), Settings.DEFAULTS.with(List.of(settings)), new OverlayDisk(null)),
        new EmptyWal("wal", 1, WalLayout.DEFAULT, TimelineHistory.FIRST),
        RecoveryStart.withoutFiles(START_LSN),
        _ -> {});
  }

  private static WalBatch createBatch(RecordBuilder builder) {
    byte[] record = builder.encode();
    byte[] padded = Arrays.copyOf(record, Bytes.alignLength(record.length));
    long endLsn = WalLayout.DEFAULT.getRecordEndLsn(START_LSN, record.length);
    return new WalBatch(1, START_LSN, endLsn, padded, 0, padded.length);
  }

  @Test
  void replayingABatchTwiceFailsAnAssertion() {
    Recovery recovery = createRecovery();
    WalBatch batch = createBatch(new XlogRecords.NextOid(20_000).toRecord());
    recovery.replayBatch(batch);

    assertThat(recovery.replayedLsn()).isEqualTo(batch.endLsn());
    assertThatThrownBy(() -> recovery.replayBatch(batch))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("starts before the replayed LSN");
  }

  @Test
  void negativeCommitLogPageIsAnInputError() {
    WalBatch batch = createBatch(new XlogRecords.ClogZeroPage(-1).toRecord());

    assertThatThrownBy(() -> createRecovery().replayBatch(batch))
        .isInstanceOf(InputException.class)
        .hasMessage(
            "wal: the record at 0/1000028 cannot be replayed: commit log page -1 is out of range");
  }

  @Test
  void fullLockTableIsAnInputError() {
    Recovery recovery = createRecovery("max_locks_per_transaction=10", "max_connections=10");
    WalBatch batch =
        createBatch(
            StandbyRecords.LoggedLock.toRecord(
                IntStream.range(0, 5000)
                    .mapToObj(relation -> new StandbyRecords.LoggedLock(1000, 5, relation))
                    .toList()));

    assertThatThrownBy(() -> recovery.replayBatch(batch))
        .isInstanceOf(InputException.class)
        .hasMessageEndingWith("cannot be replayed: out of shared memory");
  }
}

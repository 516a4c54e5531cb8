package walsim.engine.xact;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import walsim.wal.Xids;
import walsim.wal.record.PrepareRecord;
import walsim.wal.record.StandbyRecords;

class ProcArrayTest {
  private final TransactionStateFixture xacts = new TransactionStateFixture(1000);
  private final ProcArray procs = xacts.procs;

  private void commitTransaction() {
    Proc proc = xacts.addProc();
    xacts.finishTransaction(proc, true, xacts.assignXids(proc, 1));
  }

  @Test
  void snapshotEndsAfterTheLatestCompletedXid() {
    assertThat(xacts.takeSnapshot()).hasToString("1000:1000:");
    procs.assignXid(xacts.addProc());
    commitTransaction();
    procs.assignXid(xacts.addProc());

    assertThat(xacts.takeSnapshot()).hasToString("1000:1002:1000");
  }

  @Test
  void xidsWrapToThreeInTheNextEpoch() {
    procs.resetXidCounters(0xFFFF_FFFFL);

    assertThat(xacts.assignXids(xacts.addProc(), 2)).containsExactly(-1, 3);
    assertThat(procs.nextXid()).isEqualTo((1L << 32) + 4);
  }

  @Test
  void sixtyFifthSubtransactionOverflowsUntilTheTransactionEnds() {
    Proc proc = xacts.addProc();
    xacts.assignXids(proc, 1 + 64);
    assertThat(procs.getRunningXacts().overflowed()).isFalse();
    assertThat(procs.getRunningXacts().subxids()).hasSize(64);

    int last = procs.assignXid(proc);
    assertThat(procs.getRunningXacts())
        .usingRecursiveComparison()
        .isEqualTo(
            new StandbyRecords.RunningXacts(new int[] {1000}, new int[0], true, 1066, 1000, 999));

    procs.endTransaction(proc, last);
    assertThat(procs.getRunningXacts())
        .usingRecursiveComparison()
        .isEqualTo(
            new StandbyRecords.RunningXacts(new int[0], new int[0], false, 1066, 1066, 1065));
  }

  @Test
  void horizonIsLimitedByWritersSnapshotsAndStandbyFeedback() {
    Proc writer = xacts.addProc();
    Proc reader = xacts.addProc();
    List<Integer> written = xacts.assignXids(writer, 1);
    commitTransaction();
    assertThat(procs.computeHorizon()).isEqualTo(1000);

    procs.takeSnapshot(reader);
    xacts.finishTransaction(writer, true, written);
    procs.takeSnapshot(reader);
    assertThat(procs.computeHorizon()).isEqualTo(1000);

    reader.advanceXmin(Xids.NONE);
    assertThat(procs.computeHorizon()).isEqualTo(1002);
    procs.setStandbyXmin(1001);
    assertThat(procs.computeHorizon()).isEqualTo(1001);
  }

  @Test
  void preparedTransactionRunsUntilItsDummyEntryIsRemoved() {
    Proc session = xacts.addProc();
    xacts.assignXids(session, 2);
    var dummy = new Proc(xacts.runtime, "a test");
    procs.addPrepared(
        dummy,
        new PrepareRecord(
            1000, "p1", 5, 0, new int[] {1001}, List.of(), List.of(), List.of(), List.of()));
    procs.endTransaction(session, Xids.NONE);
    commitTransaction();
    assertThat(xacts.takeSnapshot()).hasToString("1000:1003:1000,1001");
    assertThat(procs.getStatus(1001, xacts.commitLog)).isEqualTo(CommitLog.Status.UNFINISHED);

    procs.remove(dummy, 1001);
    assertThat(xacts.takeSnapshot()).hasToString("1003:1003:");
    assertThat(procs.getStatus(1001, xacts.commitLog)).isEqualTo(CommitLog.Status.ABORTED);
  }

  @Test
  void subtransactionsAreRemovedOnlyWhenTheirTopXidPrecedesTheHorizon() {
    Subtransactions subtransactions = xacts.subtransactions;
    subtransactions.setTopXid(new int[] {4}, -2);
    subtransactions.setTopXid(new int[] {5}, 3);
    subtransactions.removeBefore(3);

    assertThat(IntStream.of(4, 5).map(subtransactions::getTopXid)).containsExactly(4, 3);
  }
}

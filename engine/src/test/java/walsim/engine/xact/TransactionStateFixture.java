package walsim.engine.xact;

import java.util.List;
import java.util.stream.IntStream;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.live.OverlayDisk;
import walsim.engine.runtime.live.SingleThreadedRuntime;
import walsim.wal.PostgresVersion;
import walsim.wal.record.TransactionEndRecord;

/** A node's transaction state, modified in the same order as on a primary. */
final class TransactionStateFixture {
  final NodeRuntime runtime = new SingleThreadedRuntime();
  final Subtransactions subtransactions = new Subtransactions(runtime);
  final CommitLog commitLog = new CommitLog(runtime, new OverlayDisk(null));
  final MultiXacts multiXacts =
      new MultiXacts(runtime, new OverlayDisk(null), PostgresVersion.NATIVE);
  final ProcArray procs = new ProcArray(runtime, subtransactions, Proc.MAX_CACHED_SUBXIDS);

  TransactionStateFixture(long firstXid) {
    procs.resetXidCounters(firstXid);
  }

  /** The first xid is the transaction's own, and the rest are its subtransactions'. */
  static TransactionEndRecord createEndRecord(boolean commit, List<Integer> xids) {
    return new TransactionEndRecord(
        commit,
        false,
        xids.get(0),
        0,
        xids.stream().skip(1).mapToInt(xid -> xid).toArray(),
        List.of(),
        List.of(),
        false);
  }

  Proc addProc() {
    var proc = new Proc(runtime, "a test");
    procs.add(proc);
    return proc;
  }

  List<Integer> assignXids(Proc proc, int count) {
    return IntStream.range(0, count).mapToObj(_ -> procs.assignXid(proc)).toList();
  }

  void finishTransaction(Proc proc, boolean commit, List<Integer> xids) {
    TransactionEndRecord endRecord = createEndRecord(commit, xids);
    commitLog.recordOutcome(endRecord);
    procs.endTransaction(proc, endRecord.getNewestXid());
  }

  void rollBackSubtransactions(Proc proc, List<Integer> subxids) {
    commitLog.recordOutcome(createEndRecord(false, subxids));
    procs.endSubtransaction(proc, createEndRecord(false, subxids));
  }

  Snapshot takeSnapshot() {
    return procs.takeSnapshot(new Proc(runtime, "a test"));
  }
}

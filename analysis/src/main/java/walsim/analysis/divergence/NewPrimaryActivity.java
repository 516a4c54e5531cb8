package walsim.analysis.divergence;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.analysis.divergence.DivergenceResult.Outcome;
import walsim.cluster.backup.Backup;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.live.OverlayDisk;
import walsim.engine.runtime.live.SingleThreadedRuntime;
import walsim.engine.xact.CommitLog;
import walsim.engine.xact.PreparedTransactions;
import walsim.wal.ReadableWal;
import walsim.wal.RecordType;
import walsim.wal.record.PrepareRecord;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.record.XlogRecords;
import walsim.wal.segment.PgControl;
import walsim.wal.time.TimeValue;

/** What the new primary has done since the fork. It may be running. */
final class NewPrimaryActivity {
  private final Path location;
  private final ReadableWal wal;
  private final long forkLsn;
  private final Map<Integer, String> gidsByXid = new HashMap<>();

  NewPrimaryActivity(Path location, ReadableWal wal, long forkLsn) {
    this.location = location;
    this.wal = wal;
    this.forkLsn = forkLsn;
  }

  /** Whether its WAL is unbroken from the fork on. */
  boolean hasWalFromFork() {
    return SharedWalSearch.hasSegments(wal, forkLsn, wal.estimateEndLsn());
  }

  @Nullable TimeValue findPromotionTime(ZoneId zone) {
    return !hasWalFromFork()
        ? null
        : wal.readFirstRecord(
                forkLsn,
                record ->
                    record.type() == RecordType.END_OF_RECOVERY
                        ? new TimeValue(XlogRecords.EndOfRecovery.of(record).time(), zone)
                        : null)
            .orElse(null);
  }

  /** Returns the current state of each of {@code xids}, which were prepared before the fork. */
  Map<Integer, Outcome> readOutcomes(Set<Integer> xids) {
    var outcomes = new HashMap<Integer, Outcome>();
    if (xids.isEmpty()) {
      return outcomes;
    }
    boolean isCluster = Files.exists(location.resolve(PgControl.FILE));
    if (!isCluster && !hasWalFromFork()) {
      xids.forEach(xid -> outcomes.put(xid, Outcome.UNKNOWN));
      return outcomes;
    }
    xids.forEach(xid -> outcomes.put(xid, Outcome.PREPARED));
    long startLsn = forkLsn;
    if (isCluster) {
      // The files have every outcome before their checkpoint, so that is read first.
      long redoLsn = PgControl.read(location, wal.version()).checkpoint().redoLsn();
      startLsn = Math.max(forkLsn, redoLsn);
      readFiles(outcomes);
    }
    wal.scan(
        startLsn,
        record -> {
          if (record.type() == RecordType.COMMIT_PREPARED
              || record.type() == RecordType.ABORT_PREPARED) {
            TransactionEndRecord end = TransactionEndRecord.of(record);
            outcomes.replace(end.xid(), end.commit() ? Outcome.COMMITTED : Outcome.ABORTED);
          }
          return true;
        });
    return outcomes;
  }

  private void readFiles(Map<Integer, Outcome> outcomes) {
    var runtime = new SingleThreadedRuntime();
    try (Disk disk = new OverlayDisk(Backup.openDirectory(location))) {
      var commitLog = new CommitLog(runtime, disk);
      outcomes.replaceAll((xid, _) ->
          switch (commitLog.getStatus(xid)) {
            case COMMITTED -> Outcome.COMMITTED;
            case ABORTED -> Outcome.ABORTED;
            case UNFINISHED -> Outcome.PREPARED;
          });
      var prepared = new PreparedTransactions(runtime, disk);
      prepared.restore(location.toString(), wal.version());
      for (PrepareRecord prepare : prepared.list()) {
        gidsByXid.put(prepare.xid(), prepare.gid());
      }
    }
  }

  /** After {@link #readOutcomes}: returns the gid in a state file, or null. */
  @Nullable String findGid(int xid) {
    return gidsByXid.get(xid);
  }
}

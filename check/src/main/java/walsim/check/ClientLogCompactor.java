package walsim.check;

import walsim.check.clientlog.ClientLogEntry;
import walsim.check.clientlog.ClientLogReader;
import walsim.check.clientlog.ClientLogSnapshot;
import walsim.engine.Engine;
import walsim.wal.Xids;
import walsim.wal.record.Checkpoint;

/** Audits the oldest files of the client log, and replaces them by a {@link ClientLogSnapshot}. */
public final class ClientLogCompactor {
  private ClientLogCompactor() {}

  /**
   * Compacts the files before {@code nextFile}, unless a transaction in them was still running at
   * {@code checkpoint}. No MVCC snapshot after a restart is older than the checkpoint, so each one
   * sees the compacted rows.
   *
   * @param clientLog a reader that has not read any entry
   */
  public static void compactFiles(
      Engine engine,
      ClientLogReader clientLog,
      String nextFile,
      Checkpoint checkpoint,
      Violations violations) {
    var model = new ReferenceModel();
    model.applyWrites(clientLog.snapshot().rows());
    var audit =
        new CommitAudit(
            engine,
            checkpoint.nextXid(),
            clientLog.snapshot().commitCount(),
            ClientLogEntry::isFlushed,
            violations);
    boolean isComplete =
        checkpoint.oldestActiveXid() != Xids.NONE
            && clientLog.readBefore(
                nextFile,
                entry -> {
                  if (!Xids.precedes(entry.xid(), checkpoint.oldestActiveXid())) {
                    return false;
                  }
                  audit.checkEntry(entry);
                  if (engine.commitLog().isCommitted(entry.xid())) {
                    model.applyWrites(entry.writes());
                  }
                  return true;
                });
    if (isComplete) {
      new ClientLogSnapshot(nextFile, audit.acknowledgedCommits(), model.toInserts())
          .replaceCompactedFiles(engine.disk());
    }
  }
}

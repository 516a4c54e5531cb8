package walsim.check;

import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import walsim.check.clientlog.ClientLogEntry;
import walsim.check.clientlog.ClientLogReader;
import walsim.engine.Engine;
import walsim.engine.xact.CommitLog;
import walsim.wal.Xids;
import walsim.wal.record.PrepareRecord;

/**
 * Compares the outcomes that were acknowledged to clients with the state at the end of recovery. A
 * lost outcome is a violation if its durability was guaranteed; otherwise it is only counted.
 */
public final class CommitAudit {
  public static final String NAME = "acknowledged-outcome-survives";

  private final CommitLog commitLog;
  private final Predicate<ClientLogEntry> mustSurvive;
  private final Violations violations;
  private final int nextXid;
  private final Set<Integer> preparedXids;
  private long acknowledgedCommits;
  private long lostCommits;
  private long lostPrepares;

  /** Captures the state that later transactions can change: the next xid and the prepared xids. */
  CommitAudit(
      Engine engine,
      long nextXid,
      long earlierCommits,
      Predicate<ClientLogEntry> mustSurvive,
      Violations violations) {
    this.commitLog = engine.commitLog();
    this.acknowledgedCommits = earlierCommits;
    this.mustSurvive = mustSurvive;
    this.violations = violations;
    this.nextXid = (int) nextXid;
    this.preparedXids =
        engine.preparedTransactions().list().stream()
            .map(PrepareRecord::xid)
            .collect(Collectors.toSet());
  }

  /**
   * Captures the state at the end of recovery; must be called before the first write. The returned
   * supplier reads the client log, and may run concurrently with writes.
   */
  public static Supplier<CommitAudit> begin(
      Engine engine,
      ClientLogReader clientLog,
      Predicate<ClientLogEntry> mustSurvive,
      Violations violations) {
    var audit =
        new CommitAudit(
            engine,
            engine.procArray().nextXid(),
            clientLog.snapshot().commitCount(),
            mustSurvive,
            violations);
    ClientLogReader.Extent entries = clientLog.getCurrentExtent();
    return () -> {
      clientLog.read(entries, audit::checkEntry);
      return audit;
    };
  }

  void checkEntry(ClientLogEntry entry) {
    if (entry.kind() != ClientLogEntry.Kind.INTENT) {
      boolean prepared = preparedXids.contains(entry.xid());
      checkDurability(
          entry,
          prepared || !Xids.precedes(entry.xid(), nextXid)
              ? CommitLog.Status.UNFINISHED
              : commitLog.getStatus(entry.xid()),
          prepared);
    }
  }

  private void checkDurability(ClientLogEntry entry, CommitLog.Status status, boolean prepared) {
    boolean isLost =
        switch (entry.kind()) {
          case COMMITTED -> status != CommitLog.Status.COMMITTED;
          case PREPARED -> status == CommitLog.Status.UNFINISHED && !prepared;
          case ROLLED_BACK, INTENT -> prepared;
        };
    acknowledgedCommits += entry.kind() == ClientLogEntry.Kind.COMMITTED ? 1 : 0;
    lostCommits += isLost && entry.kind() == ClientLogEntry.Kind.COMMITTED ? 1 : 0;
    lostPrepares += isLost && entry.kind() == ClientLogEntry.Kind.PREPARED ? 1 : 0;
    if (isLost && mustSurvive.test(entry)) {
      violations.add(
          NAME,
          "transaction "
              + Xids.format(entry.xid())
              + " was acknowledged as "
              + entry.kind().label()
              + ", but that outcome was lost");
    }
    if (entry.kind() == ClientLogEntry.Kind.ROLLED_BACK && status == CommitLog.Status.COMMITTED) {
      violations.add(
          "aborted-stays-aborted",
          "transaction " + Xids.format(entry.xid()) + " was rolled back, but is now committed");
    }
  }

  public long acknowledgedCommits() {
    return acknowledgedCommits;
  }

  public long lostCommits() {
    return lostCommits;
  }

  public long lostPrepares() {
    return lostPrepares;
  }
}

package walsim.check;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import walsim.check.clientlog.ClientLogEntry;
import walsim.check.clientlog.ClientLogReader;
import walsim.check.workload.WorkloadTables;
import walsim.engine.Engine;
import walsim.engine.catalog.Table;
import walsim.engine.xact.Snapshot;

/**
 * Checks the scans of one reader thread on a live node. The reader's snapshots only move forward,
 * so each intent of the client log is applied to the {@link ReferenceModel} once.
 */
final class ClientLogScanCheck {
  private final Engine engine;
  private final ClientLogReader clientLog;
  private final LongSupplier visibleLsn;
  private final Violations violations;
  private final ReferenceModel model = new ReferenceModel();

  /** Intents whose transactions were running in the last snapshot, in log order. */
  private final List<ClientLogEntry> pendingIntents = new ArrayList<>();

  private boolean hasEntries;

  /**
   * Starts from the compacted part of {@code clientLog}.
   *
   * @param visibleLsn supplies an upper bound on the LSN of the changes that queries can see
   */
  ClientLogScanCheck(
      Engine engine, ClientLogReader clientLog, LongSupplier visibleLsn, Violations violations) {
    this.engine = engine;
    this.clientLog = clientLog;
    this.visibleLsn = visibleLsn;
    this.violations = violations;
    model.applyWrites(clientLog.snapshot().rows());
  }

  /** Whether the client log describes {@code table}, which then belongs to a workload. */
  boolean isCheckable(Table table) {
    if (!WorkloadTables.isWorkloadName(table.name())) {
      return false;
    }
    hasEntries = hasEntries || clientLog.hasEntries();
    return hasEntries;
  }

  void checkScan(ScanResult scan) {
    advanceModel(scan.snapshot(), visibleLsn.getAsLong());
    ScanCheck.checkRows(
        scan, model.getRows(scan.table().file(), scan.range(), scan.direction()), violations);
  }

  private void advanceModel(Snapshot snapshot, long lsn) {
    pendingIntents.removeIf(intent -> resolveIntent(intent, snapshot));
    clientLog.readUpTo(
        lsn,
        entry -> {
          // An intent is logged after the intents of the transactions that it waited for, so those
          // are already applied if this one is visible.
          if (entry.kind() == ClientLogEntry.Kind.INTENT && !resolveIntent(entry, snapshot)) {
            pendingIntents.add(entry);
          }
        });
    pendingIntents.removeIf(intent -> discardIfOmitted(intent, snapshot));
  }

  /** Applies {@code intent} if it is visible. Returns whether the snapshot knows its outcome. */
  private boolean resolveIntent(ClientLogEntry intent, Snapshot snapshot) {
    return switch (ReferenceModel.getVisibility(engine, snapshot, intent.xid(), intent.xid())) {
      case VISIBLE -> {
        model.applyWrites(intent.writes());
        yield true;
      }
      case ABORTED -> true;
      case RUNNING, OMITTED -> false;
    };
  }

  /**
   * Checks an unresolved intent that {@code snapshot} does not list as running, and returns true
   * for such an intent. The commit log is not read again, because an outcome that was recorded
   * since {@link #resolveIntent} would hide the omission.
   */
  private boolean discardIfOmitted(ClientLogEntry intent, Snapshot snapshot) {
    if (snapshot.isRunning(intent.xid(), engine.subtransactions())) {
      return false;
    }
    boolean primaryRestarted = clientLog.isPastWriterAt(intent.lsn());
    SnapshotCheck.checkOmittedXid(
        engine, snapshot, intent.xid(), intent.xid(), primaryRestarted, violations);
    return true;
  }
}

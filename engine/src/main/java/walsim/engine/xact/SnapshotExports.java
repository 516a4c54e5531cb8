package walsim.engine.xact;

import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.SharedLong;
import walsim.engine.settings.Settings;
import walsim.engine.settings.Variant;
import walsim.wal.Xids;

/**
 * Snapshots that other transactions may import, and the hand-off protocol that keeps their xmin
 * visible to horizon scans.
 *
 * <p>A horizon scan holds the proc-array LWLock shared, and so does an import. If the exporter
 * could clear its xmin concurrently, the scan could read the importer before its xmin is set and
 * the exporter after its xmin is cleared. So each exporting transaction is in one of three states:
 *
 * <ol>
 *   <li>Exported, from before its first snapshot can be looked up.
 *   <li>Referenced, once an importer has referenced it. It then ends under the exclusive lock.
 *   <li>Ending, if it began to end first. It needs no lock, and imports fail.
 * </ol>
 */
public final class SnapshotExports {
  /**
   * The state bits of {@link Proc#exportState}. The other bits count the entry's exporting
   * transactions.
   */
  private static final long STATE_BITS = 3;

  private static final long NONE = 0;
  private static final long EXPORTED = 1;
  private static final long REFERENCED = 2;
  private static final long ENDING = 3;

  private record Export(Proc source, long transaction, SnapshotFile file) {}

  private final NodeRuntime runtime;
  private final LWLock procArrayLock;
  private final boolean importsExclusively;
  private final boolean usesHandOff;
  private final boolean reportsMissingAsUndefined;
  private final boolean keepsRecoverySubxids;
  private final SharedLong importCount;
  private final LWLock lwLock;
  private final Map<String, Export> exportsById = new LinkedHashMap<>();
  private int exportCount;

  public SnapshotExports(NodeRuntime runtime, Settings settings, ProcArray procs) {
    this.runtime = runtime;
    this.procArrayLock = procs.lwLock();
    this.importsExclusively = settings.has(Variant.IMPORT_XMIN_EXCLUSIVE_LOCK);
    this.usesHandOff = !importsExclusively && !settings.has(Variant.IMPORT_XMIN_SHARED_LOCK);
    this.keepsRecoverySubxids = !settings.has(Variant.STANDBY_EXPORT_DROPS_XIDS);
    this.reportsMissingAsUndefined = settings.has(Variant.MISSING_SNAPSHOT_IS_UNDEFINED);
    this.importCount = runtime.createSharedLong(0);
    this.lwLock = runtime.createLWLock("snapshot-exports");
  }

  /**
   * Returns the number of imports. A call after an exporter has ended includes every import that
   * began before that end.
   */
  public long getImportCount() {
    try (var _ = procArrayLock.acquireShared()) {
      return importCount.get();
    }
  }

  /**
   * Exports {@code snapshot} and returns its id. {@code source} retains its xmin until {@link
   * #endExports}.
   */
  public String exportSnapshot(Proc source, SnapshotFile.Exporter exporter, Snapshot snapshot) {
    long transaction = source.exportState.get() & ~STATE_BITS;
    // A later export by the same transaction must not overwrite the REFERENCED state.
    source.exportState.compareAndSet(transaction | NONE, transaction | EXPORTED);
    try (var _ = lwLock.acquireExclusive()) {
      HexFormat hex = HexFormat.of().withUpperCase();
      String id =
          hex.toHexDigits(snapshot.xmin())
              + "-"
              + hex.toHexDigits(snapshot.xmax())
              + "-"
              + ++exportCount;
      exportsById.put(id, new Export(source, transaction, createFile(exporter, snapshot)));
      return id;
    }
  }

  /**
   * Omits overflowed subxids, since an importer can look up the top-level xid of each. A snapshot
   * from recovery must keep them: its top-level xids are in the same array.
   */
  private SnapshotFile createFile(SnapshotFile.Exporter exporter, Snapshot snapshot) {
    boolean keepsSubxids =
        !snapshot.overflowed() || (snapshot.takenDuringRecovery() && keepsRecoverySubxids);
    return new SnapshotFile(exporter, keepsSubxids ? snapshot : snapshot.withoutSubxids());
  }

  /**
   * Returns the file of snapshot {@code id}, or null if its exporter has ended or never existed.
   */
  public @Nullable SnapshotFile findFile(String id) {
    Export export = findExport(id);
    return export == null ? null : export.file;
  }

  private @Nullable Export findExport(String id) {
    try (var _ = lwLock.acquireShared()) {
      return exportsById.get(id);
    }
  }

  /**
   * Installs the xmin of snapshot {@code id} in {@code importer} (ProcArrayInstallImportedXmin).
   */
  public Snapshot importSnapshot(Proc importer, String id) {
    Export export = findExport(id);
    if (export == null && reportsMissingAsUndefined && id.matches("[0-9A-F-]+")) {
      throw new SqlException(SqlState.UNDEFINED_OBJECT, "snapshot \"" + id + "\" does not exist");
    }
    if (export == null) {
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE, "invalid snapshot identifier: \"" + id + "\"");
    }
    runtime.reachInjectionPoint(InjectionPoint.IMPORT_SOURCE_FOUND);
    try (var _ =
        importsExclusively ? procArrayLock.acquireExclusive() : procArrayLock.acquireShared()) {
      if (!tryReferenceExport(export)) {
        runtime.reachInjectionPoint(InjectionPoint.IMPORT_SOURCE_GONE);
        throw new SqlException(
            SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
            "could not import the requested snapshot",
            "The source process is not running anymore.",
            false);
      }
      importer.xmin.set(export.file.snapshot().xmin());
      importCount.add(1);
    }
    runtime.reachInjectionPoint(InjectionPoint.IMPORT_XMIN_INSTALLED);
    return export.file.snapshot();
  }

  private boolean tryReferenceExport(Export export) {
    assert procArrayLock.isHeld() : "the proc-array LWLock is not held";
    SharedLong state = export.source.exportState;
    if (!usesHandOff) {
      return state.get() == (export.transaction | EXPORTED);
    }
    return state.compareAndSet(export.transaction | EXPORTED, export.transaction | REFERENCED)
        || state.get() == (export.transaction | REFERENCED);
  }

  /**
   * Removes the exports of {@code source}, and clears its xmin unless {@link
   * ProcArray#endTransaction} has done so under the exclusive lock because the transaction had an
   * xid.
   */
  public void endExports(Proc source) {
    long state = source.exportState.get();
    long transaction = state & ~STATE_BITS;
    if (state != (transaction | NONE)) {
      if (!usesHandOff
          || source.exportState.compareAndSet(transaction | EXPORTED, transaction | ENDING)) {
        runtime.reachInjectionPoint(InjectionPoint.EXPORT_ENDS_LOCK_FREE);
        clearXminAndExportState(source);
      } else {
        runtime.reachInjectionPoint(InjectionPoint.EXPORT_ENDS_UNDER_LOCK);
        try (var _ = procArrayLock.acquireExclusive()) {
          clearXminAndExportState(source);
        }
      }
    }
    try (var _ = lwLock.acquireExclusive()) {
      exportsById.values().removeIf(export -> export.source == source);
    }
  }

  /** Clears the xmin of {@code proc}, and makes later imports of its exports fail. */
  static void clearXminAndExportState(Proc proc) {
    proc.exportState.set((proc.exportState.get() | STATE_BITS) + 1);
    proc.xmin.set(Xids.NONE);
  }
}

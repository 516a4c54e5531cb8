package walsim.engine.scan;

import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import walsim.engine.page.HeapTuple;
import walsim.engine.xact.CommitLog;
import walsim.engine.xact.MultiXacts;
import walsim.engine.xact.Snapshot;
import walsim.engine.xact.Subtransactions;
import walsim.wal.Xids;

/** Decides which tuples a snapshot sees (HeapTupleSatisfiesMVCC). Not thread-safe. */
public final class Visibility implements Predicate<HeapTuple> {
  private static final int CACHE_SIZE = 64;

  private final Snapshot snapshot;
  private final IntPredicate isOwnXid;
  private final CommitLog commitLog;
  private final Subtransactions subtransactions;
  private final MultiXacts multiXacts;
  private boolean acceptsAnyVersion;

  /** Null if all of the reader's own changes are visible. */
  private @Nullable CommandIds commandIds;

  private int commandId;

  /** A cache of visible committed xids. It serves tuples without hint bits, such as walsim's. */
  private final int[] committedXidCache = new int[CACHE_SIZE];

  /**
   * Creates a visibility test.
   *
   * @param isOwnXid identifies the reader's own xids, whose changes are visible immediately
   */
  public Visibility(
      Snapshot snapshot,
      IntPredicate isOwnXid,
      CommitLog commitLog,
      Subtransactions subtransactions,
      MultiXacts multiXacts) {
    this.snapshot = snapshot;
    this.isOwnXid = isOwnXid;
    this.commitLog = commitLog;
    this.subtransactions = subtransactions;
    this.multiXacts = multiXacts;
  }

  /** Returns a test that every stored version passes (SnapshotAny), as TOAST chunks need. */
  public static Visibility ofAnyVersion(
      CommitLog commitLog, Subtransactions subtransactions, MultiXacts multiXacts) {
    var snapshot = Snapshot.of(Xids.NONE, Xids.NONE);
    var visibility = new Visibility(snapshot, _ -> false, commitLog, subtransactions, multiXacts);
    visibility.acceptsAnyVersion = true;
    return visibility;
  }

  /** Hides the changes of the reader's current command and of its later ones. */
  public void excludeCurrentCommand(CommandIds ids) {
    commandIds = ids;
    commandId = ids.currentId();
  }

  @Override
  public boolean test(HeapTuple tuple) {
    return acceptsAnyVersion || (isInsertVisible(tuple) && !isDeleteVisible(tuple));
  }

  /**
   * Returns the xid that deleted or updated {@code tuple}, or {@link Xids#NONE}
   * (HeapTupleHeaderGetUpdateXid). That xid may have aborted.
   */
  public int getUpdaterXid(HeapTuple tuple) {
    int xmax = tuple.deleterXid();
    return xmax != Xids.NONE && tuple.isXmaxMultiXact() ? multiXacts.getUpdaterXid(xmax) : xmax;
  }

  /** A frozen tuple keeps its xmin, which may have wrapped around since. */
  private boolean isInsertVisible(HeapTuple tuple) {
    return tuple.isXminInvalidOrFrozen()
        ? tuple.isXminCommitted()
        : isChangeVisible(tuple, tuple.xmin(), tuple.isXminCommitted(), true);
  }

  private boolean isDeleteVisible(HeapTuple tuple) {
    return isChangeVisible(
        tuple, getUpdaterXid(tuple), tuple.isXmaxCommitted() && !tuple.isXmaxMultiXact(), false);
  }

  /** Passes on no tuple, so that it need not be allocated even if the callee is not inlined. */
  private boolean isChangeVisible(
      HeapTuple tuple, int xid, boolean hintedCommitted, boolean isInsert) {
    return xid != Xids.NONE
        && (committedXidCache[xid & (CACHE_SIZE - 1)] == xid
            || isUncachedChangeVisible(
                xid, hintedCommitted, tuple.commandId(), tuple.hasComboCommandId(), isInsert));
  }

  /**
   * A hint bit replaces the commit log, which may be truncated. It does not replace the snapshot,
   * since it may have been set later.
   */
  private boolean isUncachedChangeVisible(
      int xid, boolean hintedCommitted, int storedCommandId, boolean isCombo, boolean isInsert) {
    if (isOwnXid.test(xid)) {
      CommandIds ids = commandIds;
      return ids == null || ids.resolveCommand(storedCommandId, isCombo, isInsert) < commandId;
    }
    if (snapshot.isRunning(xid, subtransactions)
        || !(hintedCommitted || commitLog.isCommitted(xid))) {
      return false;
    }
    committedXidCache[xid & (CACHE_SIZE - 1)] = xid;
    return true;
  }
}

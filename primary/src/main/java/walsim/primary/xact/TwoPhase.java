package walsim.primary.xact;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntConsumer;
import walsim.engine.Backend;
import walsim.engine.Durability;
import walsim.engine.Engine;
import walsim.engine.Transaction;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.runtime.LWLock;
import walsim.engine.settings.Setting;
import walsim.wal.Xids;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.record.XlogRecords;

/** PREPARE TRANSACTION, and COMMIT and ROLLBACK PREPARED. */
public final class TwoPhase {
  private static final int MAX_GID_BYTES = 199;

  private final Engine engine;
  private final CommitManager commitManager;
  private final long maxPreparedTransactions;
  private final LWLock lwLock;
  private final Map<String, DummyProcess> dummiesByGid = new HashMap<>();

  /** The GIDs that a session is preparing or finishing right now. */
  private final Set<String> busyGids = new HashSet<>();

  public TwoPhase(Engine engine, CommitManager commitManager, List<DummyProcess> recovered) {
    this.engine = engine;
    this.commitManager = commitManager;
    this.maxPreparedTransactions = engine.settings().get(Setting.MAX_PREPARED_TRANSACTIONS);
    this.lwLock = engine.runtime().createLWLock("two-phase-gids");
    recovered.forEach(dummy -> dummiesByGid.put(dummy.prepare().gid(), dummy));
  }

  /**
   * Prepares {@code transaction}. The dummy process enters the proc array before the session's
   * entry is cleared, so the xid never appears finished.
   */
  public Durability prepare(Transaction transaction, String gid) {
    if (gid.getBytes(UTF_8).length > MAX_GID_BYTES) {
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE, "transaction identifier \"" + gid + "\" is too long");
    }
    DummyProcess dummy = DummyProcess.of(engine, transaction.toPrepareRecord(gid));
    reserveGid(dummy);
    Backend backend = transaction.backend();
    Durability durability =
        commitManager.recordPrepare(
            dummy.prepare(),
            () -> engine.procArray().addPrepared(dummy.proc(), dummy.prepare()),
            backend);
    engine.runtime().reachInjectionPoint(InjectionPoint.PREPARE_LISTED_TWICE);
    engine.lockManager().transferAll(backend.lockOwner(), dummy.owner());
    engine.procArray().endTransaction(backend.proc(), Xids.NONE);
    try (var _ = lwLock.acquireExclusive()) {
      busyGids.remove(gid);
    }
    return durability;
  }

  private void reserveGid(DummyProcess dummy) {
    String gid = dummy.prepare().gid();
    try (var _ = lwLock.acquireExclusive()) {
      if (maxPreparedTransactions == 0) {
        throw new SqlException(
            SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, "prepared transactions are disabled");
      }
      if (dummiesByGid.containsKey(gid)) {
        throw new SqlException(
            SqlState.DUPLICATE_OBJECT, "transaction identifier \"" + gid + "\" is already in use");
      }
      if (dummiesByGid.size() >= maxPreparedTransactions) {
        throw new SqlException(
            SqlState.OUT_OF_MEMORY, "maximum number of prepared transactions reached");
      }
      dummiesByGid.put(gid, dummy);
      busyGids.add(gid);
    }
  }

  /**
   * Commits or rolls back {@code gid}, in the same order as an ordinary transaction ends
   * (FinishPreparedTransaction).
   */
  public Durability finishPrepared(
      Backend backend, String gid, boolean commit, IntConsumer onFound) {
    DummyProcess dummy = acquireGid(gid);
    onFound.accept(dummy.prepare().xid());
    TransactionEndRecord endRecord =
        dummy.prepare().createEndRecord(commit, XlogRecords.toTimestamp(engine.runtime().now()));
    Durability durability =
        commitManager.recordOutcome(endRecord.withOrigin(backend.origin()), backend, true);
    engine.procArray().remove(dummy.proc(), endRecord.getNewestXid());
    if (!endRecord.invalidations().isEmpty()) {
      engine.catalog().invalidate();
    }
    engine.lockManager().releaseAll(dummy.owner());
    endRecord.droppedFiles().forEach(engine.bufferPool()::dropRelation);
    engine.preparedTransactions().remove(endRecord.xid());
    try (var _ = lwLock.acquireExclusive()) {
      dummiesByGid.remove(gid);
      busyGids.remove(gid);
    }
    return durability;
  }

  private DummyProcess acquireGid(String gid) {
    try (var _ = lwLock.acquireExclusive()) {
      DummyProcess dummy = dummiesByGid.get(gid);
      String subject = "prepared transaction with identifier \"" + gid + "\"";
      if (dummy == null) {
        throw new SqlException(SqlState.UNDEFINED_OBJECT, subject + " does not exist");
      }
      if (!busyGids.add(gid)) {
        throw new SqlException(SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, subject + " is busy");
      }
      return dummy;
    }
  }
}

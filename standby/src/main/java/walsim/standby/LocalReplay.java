package walsim.standby;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.runtime.NodeRuntime;
import walsim.wal.ReadableWal;
import walsim.wal.WalBatch;
import walsim.wal.WalLayout;
import walsim.wal.WalSource;

/**
 * Replays a standby's local WAL as far as a pause, the apply delay and the recovery target allow.
 * Startup thread only.
 */
final class LocalReplay implements AutoCloseable {
  private final Engine engine;
  private final Recovery recovery;
  private final WalSource source;
  private final WalLayout layout;
  private final RecoveryRequests requests;
  private final TargetLocator target;
  private final ApplyDelay applyDelay;

  /** The rest of a batch, from a pause or from a commit that the apply delay withholds. */
  private @Nullable WalBatch withheldBatch;

  private boolean hasReachedTarget;

  LocalReplay(
      Engine engine,
      Recovery recovery,
      ReadableWal wal,
      RecoveryRequests requests,
      TargetLocator target,
      long consistentLsn) {
    this.engine = engine;
    this.recovery = recovery;
    this.source = wal.read(recovery.replayedLsn());
    this.layout = wal.layout();
    this.requests = requests;
    this.target = target;
    this.applyDelay = new ApplyDelay(engine, wal, consistentLsn, requests.promotion());
  }

  /** Whether a record before {@code endLsn} can be replayed now. */
  boolean canReplay(long endLsn) {
    return recovery.replayedLsn() < endLsn
        && !requests.isPaused()
        && !hasReachedTarget
        && applyDelay.getRemainingNanos() == 0;
  }

  /** Replays while it can. The local WAL must have been flushed up to {@code endLsn}. */
  void replayUpTo(long endLsn) {
    while (canReplay(endLsn)) {
      WalBatch batch =
          withheldBatch != null ? withheldBatch : target.limit(requireNonNull(source.poll()));
      WalBatch due = applyDelay.limit(batch);
      long replayedLsn =
          due.length() > 0 ? recovery.replayBatch(due, requests::peekIsPaused) : due.endLsn();
      withheldBatch =
          due.length() < batch.length() || replayedLsn < due.endLsn()
              ? batch.sliceFrom(replayedLsn, layout)
              : null;
      hasReachedTarget = replayedLsn >= target.stopLsn();
      engine.runtime().remoteActivityEvent().signal();
    }
  }

  boolean hasReachedTarget() {
    return hasReachedTarget;
  }

  /** The time at which a withheld commit is due, or {@link NodeRuntime#NO_DEADLINE}. */
  long getDeadline() {
    long remainingNanos = applyDelay.getRemainingNanos();
    return engine.runtime().computeDeadline(remainingNanos == 0 ? -1 : remainingNanos);
  }

  @Override
  public void close() {
    source.close();
  }
}

package walsim.wal.segment;

import java.io.UncheckedIOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import walsim.wal.IncompleteWalException;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.RecordHeader;
import walsim.wal.WalBatch;
import walsim.wal.WalEnd;
import walsim.wal.WalSource;

/**
 * Reads a {@link FollowedWal} in passes. Each pass lists the files, and reads from the end of the
 * previous pass to the current end of the WAL.
 *
 * <p>A pass can observe an archiver's intermediate state. After an {@link IncompleteWalException},
 * passes repeat without limit. Any other input error, such as a gap that parallel archiving leaves
 * briefly, is thrown if it lasts for the error timeout.
 */
final class FollowingSource implements WalSource {
  private static final long MIN_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long MAX_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(5);

  /** The ratio of a pause to the pass before it, which bounds the CPU use of an idle reader. */
  private static final int PAUSE_FACTOR = 20;

  /** How long after a stop request the WAL that has already arrived is still read. */
  private static final long DRAIN_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final FollowedWal wal;
  private final Runnable onIdle;
  private final FollowedWal.Listener listener;
  private final long errorTimeoutNanos;

  /** The source of the current pass; null between passes. */
  private @Nullable WalSource source;

  private long position;
  private long lastRecordLsn = Lsn.NONE;
  private int lastTimeline;

  /** Null if the latest pass failed or was cut short. */
  private @Nullable WalEnd end;

  private boolean waiting;
  private long errorStartNanos;
  private boolean stopping;
  private long stopStartNanos;

  /** Whether the current pass began after the stop request. */
  private boolean lastPass;

  private boolean ended;

  FollowingSource(
      FollowedWal wal,
      long lsn,
      Runnable onIdle,
      FollowedWal.Listener listener,
      long errorTimeoutNanos) {
    this.wal = wal;
    this.position = lsn;
    this.onIdle = onIdle;
    this.listener = listener;
    this.errorTimeoutNanos = errorTimeoutNanos;
    this.source = wal.read(lsn);
  }

  /** Blocks until there is a batch. Returns null only after a stop request. */
  @Override
  public @Nullable WalBatch poll() {
    while (!ended) {
      if (isDrainTimeoutExpired()) {
        end = null;
        break;
      }
      boolean startsPass = source == null;
      lastPass |= startsPass && stopping;
      long startNanos = System.nanoTime();
      WalBatch batch = tryReadBatch();
      if (batch != null) {
        if (startsPass && lastRecordLsn != Lsn.NONE) {
          requireContinuation(batch);
        }
        position = batch.endLsn();
        lastRecordLsn = batch.findLastRecordLsn(wal.layout());
        lastTimeline = batch.timeline();
        waiting = false;
        return batch;
      }
      long passNanos = System.nanoTime() - startNanos;
      close();
      requireBeforeFork();
      ended = lastPass;
      if (!ended) {
        onIdle.run();
        if (end != null) {
          listener.onCaughtUp(end.lsn());
        }
        pause(startsPass ? passNanos : 0, listener);
      }
    }
    ended = true;
    return null;
  }

  private boolean isDrainTimeoutExpired() {
    if (!stopping && listener.isStopRequested()) {
      stopping = true;
      stopStartNanos = System.nanoTime();
      return false;
    }
    return stopping && System.nanoTime() - stopStartNanos > DRAIN_TIMEOUT_NANOS;
  }

  /** Returns null if the pass reached the end of the WAL, or an error that may be transient. */
  private @Nullable WalBatch tryReadBatch() {
    try {
      if (source == null) {
        wal.reopen();
        source = wal.read(position);
      }
      WalBatch batch = source.poll();
      if (batch == null) {
        WalEnd found = source.describeEnd(position);
        // A restarted pg_receivewal writes its partial segment again from the first byte.
        end =
            lastRecordLsn == Lsn.NONE
                ? found
                : new WalEnd(position, found.reason(), found.segmentName());
        waiting = false;
      }
      return batch;
    } catch (InputException e) {
      handleError(e);
    } catch (UncheckedIOException e) {
      handleError(new InputException(wal.name() + " cannot be read: " + e.getCause(), e));
    }
    return null;
  }

  private void handleError(InputException error) {
    requireBeforeFork();
    boolean incomplete = error instanceof IncompleteWalException;
    if (!waiting || incomplete) {
      errorStartNanos = System.nanoTime();
    }
    if (!incomplete && (lastPass || System.nanoTime() - errorStartNanos >= errorTimeoutNanos)) {
      throw error;
    }
    if (!waiting) {
      listener.onWait(error);
    }
    waiting = true;
    end = null;
  }

  /** A segment reader verifies the links between records only within its own pass. */
  private void requireContinuation(WalBatch batch) {
    requireBeforeFork();
    if (RecordHeader.getPreviousLsn(batch.bytes(), batch.offset()) != lastRecordLsn) {
      throw new InputException(
          wal.name()
              + " has a record at "
              + Lsn.format(wal.layout().getRecordStartLsn(batch.startLsn()))
              + " that does not follow the one that was read at "
              + Lsn.format(lastRecordLsn)
              + ": its files were replaced, or are from different servers");
    }
  }

  /** Records that were consumed cannot be withdrawn (rescanLatestTimeLine). */
  private void requireBeforeFork() {
    if (lastRecordLsn != Lsn.NONE && wal.history().getEndLsn(lastTimeline) <= lastRecordLsn) {
      throw new InputException(
          wal.name()
              + " now has timeline "
              + wal.history().timeline()
              + ", whose history does not include timeline "
              + lastTimeline
              + " up to "
              + Lsn.format(position)
              + ", which was already read: run the command again to follow the new timeline, or"
              + " give --timeline "
              + lastTimeline);
    }
  }

  /** Sleeps after an unsuccessful pass that took {@code passNanos}, or until a stop request. */
  static void pause(long passNanos, FollowedWal.Listener listener) {
    long deadline =
        System.nanoTime() + Math.clamp(PAUSE_FACTOR * passNanos, MIN_PAUSE_NANOS, MAX_PAUSE_NANOS);
    while (!listener.isStopRequested() && deadline - System.nanoTime() > 0) {
      LockSupport.parkNanos(Math.min(MIN_PAUSE_NANOS, deadline - System.nanoTime()));
    }
  }

  @Override
  public WalEnd describeEnd(long endLsn) {
    return end != null ? end : new WalEnd(endLsn, WalEnd.Reason.INTERRUPTED, null);
  }

  @Override
  public void close() {
    if (source != null) {
      source.close();
      source = null;
    }
  }
}

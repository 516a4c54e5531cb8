package walsim.wal.segment;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import walsim.wal.IncompleteWalException;
import walsim.wal.InputException;
import walsim.wal.PostgresVersion;
import walsim.wal.ReadableWal;
import walsim.wal.TimelineFork;
import walsim.wal.TimelineHistory;
import walsim.wal.WalLayout;
import walsim.wal.WalSource;

/**
 * WAL to which another process still adds files or records. {@link #follow} waits at its end, and
 * reopens it to find new segments and timelines. Every other method describes the latest listing.
 */
public final class FollowedWal implements ReadableWal {
  /** How long an error may last that files in transit can cause, such as a gap. */
  public static final Duration DEFAULT_ERROR_TIMEOUT = Duration.ofSeconds(10);

  /** The command that follows the WAL. It is called on the thread that reads. */
  public interface Listener {
    boolean isStopRequested();

    /** Reading waits for an archiver to resolve {@code cause}. It is called once for each wait. */
    void onWait(InputException cause);

    /** All WAL up to {@code endLsn} was consumed. It is called before each pause. */
    void onCaughtUp(long endLsn);
  }

  private final Supplier<ReadableWal> opener;
  private final Listener listener;
  private final Duration errorTimeout;
  private ReadableWal current;

  /** Opens the WAL with {@code opener}, and waits for that while it is incomplete. */
  public FollowedWal(Supplier<ReadableWal> opener, Listener listener, Duration errorTimeout) {
    this.opener = opener;
    this.listener = listener;
    this.errorTimeout = errorTimeout;
    this.current = retryWhileIncomplete(opener, listener);
  }

  private static <T> T retryWhileIncomplete(Supplier<T> action, Listener listener) {
    for (boolean first = true; ; first = false) {
      long startNanos = System.nanoTime();
      try {
        return action.get();
      } catch (IncompleteWalException e) {
        if (listener.isStopRequested()) {
          throw e;
        }
        if (first) {
          listener.onWait(e);
        }
        FollowingSource.pause(System.nanoTime() - startNanos, listener);
      }
    }
  }

  /** Lists the WAL's files again. After an error, the previous listing remains in use. */
  void reopen() {
    ReadableWal reopened = opener.get();
    if (reopened.systemId() != current.systemId()) {
      try (reopened) {
        throw new InputException(
            name()
                + " now holds the WAL of system "
                + Long.toUnsignedString(reopened.systemId())
                + ", and had that of system "
                + Long.toUnsignedString(current.systemId()));
      }
    }
    current.close();
    current = reopened;
  }

  @Override
  public WalSource follow(long lsn, Runnable onIdle) {
    return new FollowingSource(this, lsn, onIdle, listener, errorTimeout.toNanos());
  }

  @Override
  public WalSource read(long lsn) {
    return current.read(lsn);
  }

  @Override
  public long findGapLsn(long lsn) {
    return current.findGapLsn(lsn);
  }

  /** Waits for a file that is still being copied. */
  @Override
  public void requireIntactFileAt(long lsn) {
    retryWhileIncomplete(
        () -> {
          reopen();
          current.requireIntactFileAt(lsn);
          return true;
        },
        listener);
  }

  @Override
  public String name() {
    return current.name();
  }

  @Override
  public PostgresVersion version() {
    return current.version();
  }

  @Override
  public long systemId() {
    return current.systemId();
  }

  @Override
  public WalLayout layout() {
    return current.layout();
  }

  @Override
  public TimelineHistory history() {
    return current.history();
  }

  @Override
  public List<TimelineFork> listForks() {
    return current.listForks();
  }

  @Override
  public List<Path> listIgnoredFiles() {
    return current.listIgnoredFiles();
  }

  @Override
  public Optional<ReadableWal> openAncestor(int timeline) {
    return current.openAncestor(timeline);
  }

  @Override
  public void close() {
    current.close();
  }
}

package walsim.server.live;

import static java.util.Objects.requireNonNull;

import java.io.UncheckedIOException;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.engine.replication.SlotAdmission;
import walsim.engine.replication.StandbyReply;
import walsim.engine.replication.UpstreamWalReader;
import walsim.engine.replication.WalStream;
import walsim.engine.runtime.Backoff;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.live.DirectoryDisk;
import walsim.server.Server;
import walsim.server.ServerListener;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.TimelineHistory;
import walsim.wal.WalBatch;
import walsim.wal.queue.ReadOnlyQueueWal;

/**
 * Streams WAL from another node's directory, in which it writes only this standby's reply file. The
 * connection is lost while the upstream's path does not resolve to the validated directory.
 */
final class DirectoryWalStream implements WalStream {
  /** A recursive delete can reach a queue file before the file that identifies the directory. */
  private static final long REMOVAL_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** How long polls and replies rely on one check of the upstream's path. */
  private static final long PATH_CHECK_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  private final NodeDirectory directory;
  private final NodeRuntime runtime;
  private final ReadOnlyQueueWal wal;
  private final Disk upstreamDisk;
  private final ServerListener.FileReplicator fileReplicator;
  private final StandbyReplyFile.Handle replyHandle;
  private final LongPredicate walValidator;
  private @Nullable UpstreamWalReader reader;
  private final String applicationName;
  private String slotName = "";
  private boolean validated;
  private long availableLsn;
  private volatile long nextPathCheckNanos;
  private volatile boolean disconnected;

  /**
   * @param walValidator given the upstream's sent LSN, returns whether its WAL is known to continue
   *     the local WAL, and throws if they have diverged. Nothing is copied until it returns true.
   */
  DirectoryWalStream(
      NodeDirectory upstream,
      String applicationName,
      ReadOnlyQueueWal wal,
      StandbyReplyFile.Handle replyHandle,
      Server server,
      long resumeLsn,
      LongPredicate walValidator) {
    this.directory = upstream;
    this.applicationName = applicationName;
    this.runtime = server.engine().runtime();
    this.wal = wal;
    this.replyHandle = replyHandle;
    this.walValidator = walValidator;
    this.upstreamDisk =
        new GuardedDisk(new DirectoryDisk(upstream.path(), false), this::requireConnected);
    this.fileReplicator = server.listener().openFileReplicator(upstreamDisk, resumeLsn);
  }

  NodeDirectory getDirectory() {
    return directory;
  }

  /** The upstream's WAL, which stays open after {@link #close}. */
  ReadOnlyQueueWal getUpstreamWal() {
    return wal;
  }

  /** May be called by any thread. */
  boolean isConnected() {
    boolean isConnected = !disconnected && wal.getIdentity().isUnchanged();
    nextPathCheckNanos = isConnected ? runtime.computeDeadline(PATH_CHECK_INTERVAL_NANOS) : 0;
    return isConnected;
  }

  /**
   * Like {@link #isConnected}, but may be true for {@link #PATH_CHECK_INTERVAL_NANOS} after a move.
   * That suffices for the sent LSN and the replies, whose files are memory-mapped.
   */
  private boolean wasRecentlyConnected() {
    return (!disconnected && runtime.nanoTime() < nextPathCheckNanos) || isConnected();
  }

  /** Ends the connection without receiving the remaining WAL. May be called by any thread. */
  void disconnect() {
    disconnected = true;
  }

  @Override
  public boolean isUpstreamAvailable() {
    return isConnected() && directory.isRunning();
  }

  @Override
  public boolean isRemoved(long lsn) {
    return Boolean.TRUE.equals(readIfConnected(() -> wal.startsAfter(lsn)));
  }

  @Override
  public String getUpstreamName() {
    return wal.name();
  }

  @Override
  public boolean start(long startLsn) {
    closeReader();
    return readIfConnected(() -> reader = new UpstreamWalReader(wal, startLsn)) != null;
  }

  @Override
  public @Nullable WalBatch poll(long sentLsn) {
    UpstreamWalReader source = requireNonNull(reader);
    return readIfConnected(() -> {
      try {
        return source.readBatch(sentLsn);
      } catch (InputException e) {
        if (wal.startsAfter(source.nextLsn())) {
          return null;
        }
        throw e;
      }
    });
  }

  @Override
  public @Nullable TimelineHistory getTimelineHistory() {
    return readIfConnected(wal::history);
  }

  /** Returns null, and ends streaming, if the connection is lost before or during {@code read}. */
  private <T> @Nullable T readIfConnected(Supplier<@Nullable T> read) {
    try {
      T result = read.get();
      // If the directory has been replaced, the result may be another node's WAL.
      requireConnected();
      return result;
    } catch (InputException | UncheckedIOException e) {
      if (!awaitConnectionLoss()) {
        throw e;
      }
      closeReader();
      return null;
    }
  }

  private void closeReader() {
    if (reader != null) {
      reader.close();
    }
    reader = null;
  }

  private void requireConnected() {
    if (!isConnected()) {
      throw new InputException("the connection to " + directory + " was lost");
    }
  }

  /** After a failed read, returns whether the cause is a lost connection. */
  private boolean awaitConnectionLoss() {
    long deadline = runtime.computeDeadline(REMOVAL_TIMEOUT_NANOS);
    for (var backoff = new Backoff(runtime); isConnected(); backoff.sleepIfIdle(false)) {
      if (runtime.nanoTime() >= deadline) {
        return false;
      }
    }
    return true;
  }

  /** Replicates the listener's files before it offers the WAL that was written after them. */
  @Override
  public long getSentLsn() {
    if (!wasRecentlyConnected()) {
      return Lsn.NONE;
    }
    replyHandle.replyFile().writeHeartbeat(runtime.now());
    long sentLsn = wal.sentLsn();
    if (sentLsn != availableLsn && replicateFiles(sentLsn)) {
      availableLsn = sentLsn;
    }
    return availableLsn;
  }

  /** Returns whether the listener's files are complete for the WAL up to {@code sentLsn}. */
  private boolean replicateFiles(long sentLsn) {
    try {
      validated = validated || (isConnected() && walValidator.test(sentLsn));
      return validated && fileReplicator.replicateFiles();
    } catch (InputException | UncheckedIOException e) {
      if (awaitConnectionLoss()) {
        return false;
      }
      throw e;
    }
  }

  /** Sends no LSN before validation, since an LSN in diverged WAL would confirm wrong commits. */
  @Override
  public void sendStatus(String requestedSlotName, StandbyReply reply) {
    if (!wasRecentlyConnected()) {
      return;
    }
    StandbyReplyFile replyFile = replyHandle.replyFile();
    StandbyReply validReply = validated ? reply : StandbyReply.NONE;
    if (replyFile.isConnected() && requestedSlotName.equals(slotName)) {
      replyFile.write(validReply, runtime.now());
    } else {
      slotName = requestedSlotName;
      replyFile.beginConnection(applicationName, slotName, validReply, runtime.now());
    }
  }

  @Override
  public SlotAdmission getAdmission() {
    return replyHandle.replyFile().readAdmission();
  }

  @Override
  public void withdrawStatus() {
    replyHandle.replyFile().endConnection();
  }

  /** Replicates the listener's files once more, since they can describe WAL that was never sent. */
  @Override
  public void close() {
    closeReader();
    if (isConnected()) {
      replicateFiles(wal.sentLsn());
    }
    upstreamDisk.close();
    replyHandle.release();
  }
}

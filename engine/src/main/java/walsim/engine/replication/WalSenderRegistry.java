package walsim.engine.replication;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.SharedLong;
import walsim.engine.settings.SynchronousCommitLevel;
import walsim.engine.settings.SynchronousStandbyNames;
import walsim.wal.Lsn;
import walsim.wal.Xids;

/**
 * A node's physical and logical WAL senders, and the LSNs that its synchronous standbys have
 * confirmed (WalSndCtl, syncrep.c). Thread-safe.
 */
public final class WalSenderRegistry {
  private static final List<SynchronousCommitLevel> REMOTE_LEVELS =
      List.of(
          SynchronousCommitLevel.REMOTE_WRITE,
          SynchronousCommitLevel.ON,
          SynchronousCommitLevel.REMOTE_APPLY);

  private final NodeRuntime runtime;
  private final LWLock lock;
  private final ConditionVariable confirmation;

  /** For each remote level, an LSN that never moves back. */
  private final List<SharedLong> confirmedLsns;

  /** Whether {@link #standbyNames} is not empty, for commits to read without the lock. */
  private final SharedLong synchronous;

  /** Ordered by {@link Sender#index}, which decides between standbys of equal priority. */
  private final List<Sender> senders = new ArrayList<>();

  private SynchronousStandbyNames standbyNames = SynchronousStandbyNames.NONE;

  /** Not a runtime value: each change follows a step that publishes the same LSN. */
  private volatile long sentLsn = Lsn.NONE;

  public WalSenderRegistry(NodeRuntime runtime) {
    this.runtime = runtime;
    this.lock = runtime.createLWLock("sync-rep");
    this.confirmation = runtime.createConditionVariable();
    this.confirmedLsns =
        REMOTE_LEVELS.stream().map(_ -> runtime.createSharedLong(Lsn.NONE)).toList();
    this.synchronous = runtime.createSharedLong(0);
  }

  /** Records the end of the WAL that standbys may read. */
  public void setSentLsn(long lsn) {
    sentLsn = lsn;
  }

  /**
   * Applies synchronous_standby_names. Only a primary calls it: cascading is asynchronous.
   *
   * @param names called under the lock, so that the latest value prevails
   */
  public void setStandbyNames(Supplier<SynchronousStandbyNames> names) {
    try (var _ = lock.acquireExclusive()) {
      standbyNames = names.get();
      synchronous.set(standbyNames.isEmpty() ? 0 : 1);
      confirmation.signal();
      releaseWaiters();
    }
  }

  public SynchronousStandbyNames getStandbyNames() {
    try (var _ = lock.acquireShared()) {
      return standbyNames;
    }
  }

  public boolean isSynchronous() {
    return synchronous.get() != 0;
  }

  /** Whether enough standbys have reached {@code lsn} at the remote {@code level}. */
  public boolean isConfirmed(long lsn, SynchronousCommitLevel level) {
    return confirmedLsns.get(REMOTE_LEVELS.indexOf(level)).get() >= lsn;
  }

  /** Signalled when the result of {@link #isConfirmed} or {@link #isSynchronous} changes. */
  public ConditionVariable confirmation() {
    return confirmation;
  }

  /**
   * Adds a sender, which is listed until it is closed.
   *
   * @param terminate ends the connection; it runs on another thread and must not block
   */
  public Sender register(int pid, String applicationName, boolean usesSlot, Runnable terminate) {
    try (var _ = lock.acquireExclusive()) {
      int index = 0;
      while (index < senders.size() && senders.get(index).index == index) {
        index++;
      }
      var sender = new Sender(index, pid, applicationName, usesSlot, terminate);
      senders.add(index, sender);
      return sender;
    }
  }

  /** Ends the connection of the sender {@code pid}, and returns whether there is one. */
  public boolean terminate(int pid) {
    List<Sender> matching;
    try (var _ = lock.acquireShared()) {
      matching = senders.stream().filter(sender -> sender.pid == pid).toList();
    }
    matching.forEach(sender -> sender.terminate.run());
    return !matching.isEmpty();
  }

  /** Returns the rows of pg_stat_replication. */
  public List<WalSenderStatus> list() {
    try (var _ = lock.acquireShared()) {
      List<Sender> candidates = listCandidates();
      return senders.stream().map(sender -> sender.getStatus(candidates.contains(sender))).toList();
    }
  }

  /** Lists the application names of the senders whose clients have flushed {@code lsn}. */
  public List<String> listNamesFlushedTo(long lsn) {
    var names = new ArrayList<String>();
    try (var _ = lock.acquireShared()) {
      for (Sender sender : senders) {
        if (sender.reply.flushedLsn() >= lsn) {
          names.add(sender.applicationName);
        }
      }
    }
    return names;
  }

  /** Lists the senders whose replies count (SyncRepGetCandidateStandbys). */
  private List<Sender> listCandidates() {
    var candidates = new ArrayList<Sender>(senders.size());
    for (Sender sender : senders) {
      if (sender.isStreaming && sender.getPriority() > 0) {
        candidates.add(sender);
      }
    }
    if (standbyNames.method() == SynchronousStandbyNames.Method.QUORUM
        || candidates.size() <= standbyNames.count()) {
      return candidates;
    }
    candidates.sort(Comparator.comparingInt(Sender::getPriority));
    return candidates.subList(0, standbyNames.count());
  }

  /**
   * Advances each confirmed LSN to the n-th latest among the candidates (SyncRepReleaseWaiters).
   */
  private void releaseWaiters() {
    if (standbyNames.isEmpty()) {
      return;
    }
    List<Sender> candidates = listCandidates();
    if (candidates.size() < standbyNames.count()) {
      return;
    }
    var positions = new long[candidates.size()];
    for (int level = 0; level < REMOTE_LEVELS.size(); level++) {
      for (int index = 0; index < positions.length; index++) {
        positions[index] = candidates.get(index).reply.getPosition(REMOTE_LEVELS.get(level));
      }
      Arrays.sort(positions);
      long lsn = positions[positions.length - standbyNames.count()];
      if (lsn > confirmedLsns.get(level).get()) {
        confirmedLsns.get(level).set(lsn);
        confirmation.signal();
      }
    }
  }

  /** The entry of one connection. */
  public final class Sender implements AutoCloseable {
    private final int index;
    private final int pid;
    private final String applicationName;
    private final boolean usesSlot;
    private final Runnable terminate;
    private final Instant startTime = runtime.now();
    private final long catchUpLsn = sentLsn;
    private final List<LagTracker> lagTrackers =
        List.of(new LagTracker(), new LagTracker(), new LagTracker());
    private StandbyReply reply = StandbyReply.NONE;
    private @Nullable Instant replyTime;
    private boolean isStreaming;

    private Sender(
        int index, int pid, String applicationName, boolean usesSlot, Runnable terminate) {
      this.index = index;
      this.pid = pid;
      this.applicationName = applicationName;
      this.usesSlot = usesSlot;
      this.terminate = terminate;
    }

    /** Records the latest reply, and wakes the commits that it confirms. */
    public void processReply(StandbyReply latest) {
      try (var _ = lock.acquireExclusive()) {
        long nowNanos = runtime.nanoTime();
        for (int level = 0; level < REMOTE_LEVELS.size(); level++) {
          lagTrackers
              .get(level)
              .update(sentLsn, latest.getPosition(REMOTE_LEVELS.get(level)), nowNanos);
        }
        if (!latest.equals(reply)) {
          reply = latest;
          replyTime = runtime.now();
          isStreaming |= latest.flushedLsn() != Lsn.NONE && latest.writtenLsn() >= catchUpLsn;
          releaseWaiters();
        }
      }
    }

    private int getPriority() {
      return reply.flushedLsn() == Lsn.NONE ? 0 : standbyNames.getPriority(applicationName);
    }

    private WalSenderStatus getStatus(boolean isCandidate) {
      StandbyReply.Feedback feedback = reply.feedback();
      long nowNanos = runtime.nanoTime();
      return new WalSenderStatus(
          pid,
          applicationName,
          startTime,
          usesSlot || feedback == null ? Xids.NONE : feedback.getOldestXmin(),
          isStreaming ? WalSenderStatus.State.STREAMING : WalSenderStatus.State.CATCHUP,
          sentLsn,
          reply.writtenLsn(),
          reply.flushedLsn(),
          reply.appliedLsn(),
          lagTrackers.get(0).getLag(nowNanos),
          lagTrackers.get(1).getLag(nowNanos),
          lagTrackers.get(2).getLag(nowNanos),
          getPriority(),
          getSyncState(isCandidate),
          replyTime);
    }

    private WalSenderStatus.SyncState getSyncState(boolean isCandidate) {
      if (!isCandidate) {
        return getPriority() == 0
            ? WalSenderStatus.SyncState.ASYNC
            : WalSenderStatus.SyncState.POTENTIAL;
      }
      return standbyNames.method() == SynchronousStandbyNames.Method.PRIORITY
          ? WalSenderStatus.SyncState.SYNC
          : WalSenderStatus.SyncState.QUORUM;
    }

    /** Removes the entry. A potential standby may then confirm the waiting commits. */
    @Override
    public void close() {
      try (var _ = lock.acquireExclusive()) {
        senders.remove(this);
        releaseWaiters();
      }
    }
  }
}

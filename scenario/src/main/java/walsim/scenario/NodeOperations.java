package walsim.scenario;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.Continuation;
import walsim.engine.runtime.Suspension;

/**
 * The node primitives that {@link NodeCommandExecutor} builds its commands from. The executor
 * checks their preconditions. An instance serves one command, on one thread.
 *
 * <p>An operation with a {@code next} parameter continues with it on success. If the operation
 * fails, as when the node exits meanwhile, the implementation reports the step's failure and does
 * not call {@code next}.
 *
 * @param <N> a node, running or not
 * @param <P> a node's process, from one start to the following exit
 */
public interface NodeOperations<N, P> {
  /** Continues a command after a node's recovery has reached the awaited state. */
  interface RecoveryCallback {
    /** {@code notices} describe the end of recovery, for the transcript. */
    @Nullable Suspension resume(List<String> notices);
  }

  /** Waits until one subscription has applied all that its publisher has logged. */
  interface SubscriptionWait {
    @Nullable Suspension await(Continuation next);
  }

  String getName(N node);

  /** Returns null for a primary, and for a standby that does not stream. */
  @Nullable N getUpstream(N node);

  /** Returns the upstream for the next start: null if the node's files are a primary's. */
  @Nullable N getUpstreamForStart(N node);

  boolean hasDataDirectory(N node);

  /** Returns null if {@code node} is down. In the simulator, each call is a scheduling point. */
  @Nullable P findProcess(N node);

  /** Fails the step if {@code process} is running, but can never follow its upstream. */
  void requireHealthy(P process);

  /** Returns why {@code node} is down, and exempts that exit from {@code node-stays-up}. */
  String consumeExitReason(N node);

  boolean isStandby(P process);

  boolean isPrimary(P process);

  /** Replaces the files of {@code node}, which is down, by a base backup of {@code source}. */
  @Nullable Suspension takeBaseBackup(N node, P source, Continuation next);

  /** Takes a base backup of {@code source}, which replaces an earlier one of that name. */
  @Nullable Suspension saveBackup(String backup, P source, Continuation next);

  boolean hasBackup(String backup);

  /**
   * Replaces the files of {@code node}, which is down, by those of a standby from {@code backup}.
   */
  void restoreBackup(N node, String backup);

  /** Rewinds {@code node}, which is down, so that it can follow {@code source}. */
  @Nullable Suspension rewind(N node, P source, Continuation next);

  /** Makes {@code node}, which is down and has files, a standby that has no upstream. */
  void detach(N node);

  void setArchivingBlocked(N node, boolean blocked);

  /**
   * Starts {@code node}, and waits as {@link Action.NodeCommand#START} specifies.
   *
   * @param upstream null to start what the node's files are, or a new primary if it has none
   */
  @Nullable Suspension start(N node, @Nullable N upstream, RecoveryCallback next);

  /** Performs a fast shutdown, and waits for the exit. */
  @Nullable Suspension stop(P process, Continuation next);

  void crash(P process);

  void crashWithTornWrites(P process);

  void fillDisk(P process);

  /** Requests promotion, and waits until the node accepts writes. */
  @Nullable Suspension promote(P standby, RecoveryCallback next);

  /** Returns false if a promotion in progress prevents the change. */
  boolean setReplayPaused(P standby, boolean paused);

  void setConnected(N node, boolean connected);

  /** Returns one wait for each enabled subscription; none on a standby. */
  List<SubscriptionWait> listSubscriptionWaits(P process);

  /**
   * Flushes the WAL of the primary that {@code process} follows, and waits for its replay. If that
   * primary is down, waits for the replay of the WAL that it has sent.
   */
  @Nullable Suspension awaitReplay(P process, Continuation next);

  /** Logs and flushes the locks and running transactions (LogStandbySnapshot). */
  @Nullable Suspension logStandbySnapshot(P primary, Continuation next);
}

package walsim.check;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.engine.Durability;
import walsim.logical.protocol.LogicalMessage;
import walsim.logical.publish.SlotCommands;
import walsim.wal.Lsn;

/**
 * Checks that a slot yields exactly the published changes and prepared transactions of a {@link
 * History}: each transaction once, complete, and in commit order. After a crash, the slot may
 * repeat entire reads made since the last checkpoint. This class holds the state between reads;
 * {@link SlotReadCheck} checks one read.
 */
public final class SlotCheck {
  public static final String NAME = "slot-yields-published-changes";

  final String name;
  final boolean twoPhase;
  final PublishedChanges.LsnRange creationRange;

  /** The transaction ends that the slot has yielded, each with the end LSN of its read. */
  final Map<History.TransactionEnd, Long> yielded = new HashMap<>();

  /**
   * The transaction ends that an earlier read had to yield or may have consumed, and that no later
   * read must yield. Each maps to the end LSN of that read, or to {@code Lsn.NONE} if unknown.
   */
  final Map<History.TransactionEnd, Long> consumed = new HashMap<>();

  /** The end LSN of the last read. */
  private long confirmedLsn = Lsn.NONE;

  /**
   * The WAL generation of the last read. Only a later generation can have lost that read's
   * confirmation.
   */
  private @Nullable WalGeneration confirmedGeneration;

  /** No crash may undo the reads up to this LSN, since a checkpoint has followed them. */
  private long checkpointedLsn = Lsn.NONE;

  /** The publications of the last read, or null if that read did not complete. */
  private @Nullable List<String> lastPublications;

  /** An upper bound on the LSN that the last read confirmed. */
  private long lastReadEndLsn = Lsn.NONE;

  /** The slot's consistent point lies between {@code fromLsn} and {@code toLsn}. */
  public SlotCheck(String name, boolean twoPhase, long fromLsn, long toLsn) {
    this.name = name;
    this.twoPhase = twoPhase;
    this.creationRange = new PublishedChanges.LsnRange(fromLsn, toLsn);
  }

  /**
   * Must be called before a read begins. {@code flushedLsn} is the end of the flushed WAL, or of
   * the replayed WAL on a standby.
   */
  public PendingRead beginRead(
      History history, NodeView node, long flushedLsn, List<String> publications) {
    if (!publications.equals(lastPublications)) {
      history.requests().stream()
          .filter(request -> request.lsn() < lastReadEndLsn)
          .forEach(request -> consumed.putIfAbsent(request.toTransactionEnd(), Lsn.NONE));
    }
    lastPublications = null;
    lastReadEndLsn = Lsn.MAX;
    return new PendingRead(
        history.getAcknowledgements(node.walGeneration()).stream()
            .filter(acknowledgement ->
                (node.replayedLsn() == Lsn.MAX
                        && acknowledgement.entry().durability() != Durability.NONE)
                    || acknowledgement.entry().lsn() <= flushedLsn)
            .map(History.Acknowledgement::toTransactionEnd)
            .toList(),
        publications);
  }

  /**
   * Must be called before a checkpoint begins. The caller runs the result if the checkpoint
   * completes.
   */
  public Runnable beginCheckpoint(WalGeneration walGeneration) {
    long lsn = walGeneration == confirmedGeneration ? confirmedLsn : Lsn.NONE;
    return () -> checkpointedLsn = Math.max(checkpointedLsn, lsn);
  }

  /**
   * Expects the reads that ended after {@code startLsn} again, because a crash lost their
   * confirmation.
   */
  private void rewindAfterCrash(long startLsn) {
    long keptLsn = Math.max(startLsn, checkpointedLsn);
    yielded.values().removeIf(readEndLsn -> readEndLsn > keptLsn);
    consumed.values().removeIf(readEndLsn -> readEndLsn > keptLsn);
  }

  /** A read of the slot that is in progress. */
  public final class PendingRead {
    private final List<History.TransactionEnd> requiredEnds;
    private final List<String> publications;

    private PendingRead(List<History.TransactionEnd> due, List<String> publications) {
      this.requiredEnds = due;
      this.publications = publications;
    }

    /** Records that the read failed and confirmed nothing. */
    public void recordFailure() {
      lastReadEndLsn = Lsn.NONE;
    }

    /**
     * Checks the {@code messages} of the completed read. {@code endLsn} is the current end of the
     * WAL.
     */
    public void checkMessages(
        History history,
        NodeView node,
        long endLsn,
        SlotCommands.DecodedRange range,
        List<LogicalMessage> messages,
        Violations violations) {
      lastPublications = publications;
      lastReadEndLsn = endLsn;
      // A standby keeps its WAL generation across a crash.
      if (node.walGeneration() != confirmedGeneration || node.replayedLsn() != Lsn.MAX) {
        rewindAfterCrash(range.startLsn());
      }
      confirmedGeneration = node.walGeneration();
      confirmedLsn = range.endLsn();
      var read = new SlotReadCheck(SlotCheck.this, history, node, publications, range, violations);
      read.checkMessages(messages);
      requiredEnds.stream()
          .filter(step -> consumed.putIfAbsent(step, range.endLsn()) == null)
          .filter(step -> !yielded.containsKey(step))
          .forEach(read::checkNotRequired);
      // A read also decodes an end that is flushed and not yet acknowledged, with its own cache.
      history.requests().stream()
          .filter(request -> request.lsn() < range.endLsn())
          .map(History.Request::toTransactionEnd)
          .filter(step -> !consumed.containsKey(step) && !yielded.containsKey(step))
          .filter(read::mayYieldNothing)
          .forEach(step -> consumed.put(step, range.endLsn()));
    }
  }
}

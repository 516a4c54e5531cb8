package walsim.check;

import walsim.engine.Engine;

/**
 * The state of a node at one instant, for checks against a {@link History}.
 *
 * @param walGeneration the latest WAL generation that the node writes or follows
 * @param replayedLsn the end of the replayed WAL, or {@code Lsn.MAX} on a primary
 * @param locksFromLsn the LSN at which a standby started, if it opened at a shutdown checkpoint and
 *     therefore lacks the locks taken before that LSN
 */
public record NodeView(
    Engine engine, WalGeneration walGeneration, long replayedLsn, long locksFromLsn) {
  /**
   * Whether {@code change} is in the node's WAL or will be streamed to it. Xids alone cannot decide
   * this, because the xids of lost WAL are reused.
   */
  boolean containsChange(History.Change change) {
    return walGeneration.includes(change.writer().walGeneration(), change.lsn());
  }

  /**
   * Whether the transaction of {@code change} is in progress on this node. Only a prepared
   * transaction outlives its WAL generation.
   */
  boolean isInProgress(History.Change change) {
    return containsChange(change) && isInProgress(change.writer(), change.xid());
  }

  private boolean isInProgress(History.TransactionInfo writer, int xid) {
    return !engine.commitLog().isFinished(xid)
        && (writer.walGeneration() == walGeneration
            || engine.preparedTransactions().contains(writer.xid()));
  }

  /**
   * Whether the writes of {@code xid}, which is {@code writer} or one of its subtransactions, up to
   * {@code lsn} are committed or can still commit.
   */
  boolean isCommittedOrInProgress(History.TransactionInfo writer, int xid, long lsn) {
    return walGeneration.includes(writer.walGeneration(), lsn)
        && (engine.commitLog().isCommitted(xid) || isInProgress(writer, xid));
  }
}

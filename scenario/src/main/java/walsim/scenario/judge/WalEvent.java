package walsim.scenario.judge;

import walsim.engine.settings.SynchronousCommitLevel;

/**
 * A request that writes WAL on {@code node}, such as a commit, a prepare or an exclusive lock.
 *
 * @param isAcknowledged false if it may or may not have taken effect
 * @param level the weakest synchronous_commit that may have applied
 */
record WalEvent(String node, TimeRange time, boolean isAcknowledged, SynchronousCommitLevel level) {
  /** The effect of a statement in doubt may come after its session has lost the connection. */
  static WalEvent of(ObservedStatement statement, SynchronousCommitLevel level) {
    return new WalEvent(
        statement.node(),
        statement.hasSucceeded() ? statement.time() : statement.time().withoutEnd(),
        statement.hasSucceeded(),
        level);
  }

  boolean isFlushed() {
    return level != SynchronousCommitLevel.OFF;
  }
}

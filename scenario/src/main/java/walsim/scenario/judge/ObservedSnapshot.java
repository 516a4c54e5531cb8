package walsim.scenario.judge;

/**
 * A snapshot, of which a client knows only where and about when it was taken. Statements that share
 * a snapshot share the instance.
 */
final class ObservedSnapshot {
  /** Who took a snapshot. */
  enum Scope {
    /** A statement under READ COMMITTED, after it had locked its table. */
    STATEMENT,
    /** The first query of a transaction under REPEATABLE READ. */
    TRANSACTION,
    /** Either of these, because a setting may have changed the isolation level. */
    UNKNOWN
  }

  final String node;
  final TimeRange time;
  final Scope scope;

  ObservedSnapshot(String node, TimeRange time, Scope scope) {
    this.node = node;
    this.time = time;
    this.scope = scope;
  }
}

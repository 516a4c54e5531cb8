package walsim.engine.catalog;

/** The columns of the old row that the WAL of an update or a delete carries (relreplident). */
public enum ReplicaIdentity {
  /** The primary key, if there is one. */
  DEFAULT('d'),
  FULL('f'),
  NOTHING('n');

  private final char code;

  ReplicaIdentity(char code) {
    this.code = code;
  }

  public char code() {
    return code;
  }
}

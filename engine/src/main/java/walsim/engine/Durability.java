package walsim.engine;

/** The guarantee that a client had when its commit or prepare returned. */
public enum Durability {
  /** No guarantee: the record may not be on any disk. */
  NONE,
  /** The record survives a crash of this node. */
  LOCAL,
  /** Synchronous standbys have flushed the record too. */
  REPLICATED,
  /**
   * Synchronous standbys have written the record (remote_write). A crash of their operating systems
   * may lose it.
   */
  REMOTE_WRITTEN;

  public boolean isRemote() {
    return this == REPLICATED || this == REMOTE_WRITTEN;
  }
}

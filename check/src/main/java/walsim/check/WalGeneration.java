package walsim.check;

import org.jspecify.annotations.Nullable;

/**
 * The WAL written by one start of a primary, linked to the generations before it. A crash restart
 * begins a generation without a new timeline.
 */
public final class WalGeneration {
  private final @Nullable WalGeneration parent;
  private final long startLsn;

  public WalGeneration(@Nullable WalGeneration parent, long startLsn) {
    this.parent = parent;
    this.startLsn = startLsn;
  }

  /** Returns the root generation, which identifies the cluster. */
  public WalGeneration getRoot() {
    return parent == null ? this : parent.getRoot();
  }

  /** Returns this generation or the ancestor that wrote the byte at {@code lsn}. */
  public WalGeneration findWriterAt(long lsn) {
    return parent == null || lsn >= startLsn ? this : parent.findWriterAt(lsn);
  }

  /**
   * Whether the WAL that {@code other} wrote up to {@code lsn} is part of this generation or its
   * ancestors.
   */
  public boolean includes(WalGeneration other, long lsn) {
    return other == this || (parent != null && parent.includes(other, lsn) && (lsn <= startLsn));
  }
}

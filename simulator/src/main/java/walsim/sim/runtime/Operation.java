package walsim.sim.runtime;

/** The operation that a thread performs at a scheduling point. */
public enum Operation {
  /** The thread starts, or continues after a wait. */
  RESUME,
  READ,
  WRITE,
  LOCK,
  LOCK_SHARED,
  TRY_LOCK,
  UNLOCK,
  UNLOCK_SHARED,
  /** An event that every other thread can observe, such as a crash. */
  GLOBAL;

  /** Whether two such steps on one object give the same result in either order. */
  public boolean isCommutative() {
    return this == READ || this == LOCK_SHARED || this == UNLOCK_SHARED || this == RESUME;
  }

  public boolean isRelease() {
    return this == UNLOCK || this == UNLOCK_SHARED;
  }
}

package walsim.engine.lock;

/**
 * The modes in which one owner holds one lock (PROCLOCK). Both link to it: the owner to find and
 * release its modes, and the lock to find conflicts.
 */
final class ProcLock {
  final LockOwner owner;
  final Lock lock;

  /** The held modes, as bits. */
  int modes;

  ProcLock(LockOwner owner, Lock lock) {
    this.owner = owner;
    this.lock = lock;
  }
}

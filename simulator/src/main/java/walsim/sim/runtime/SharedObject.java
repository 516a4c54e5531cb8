package walsim.sim.runtime;

/** An object whose accesses are scheduling points. It keeps a hash of its access history. */
public class SharedObject {
  public enum Category {
    /** The content LWLock of a buffer. */
    PAGE,
    /** An LWLock that protects a shared data structure, such as the proc array. */
    NAMED_LWLOCK,
    /** The lock that a session holds during a statement. PostgreSQL has no such lock. */
    STATEMENT_LOCK,
    /** A lock-free field with a name, such as a session's xmin. */
    NAMED_FIELD,
    /** A lock-free field without a name, or a disk. */
    ANONYMOUS,
    /** The target of an {@link Operation#GLOBAL} step. */
    GLOBAL_EVENT;

    /** Whether traces omit the accesses to objects of this category. */
    public boolean isInternal() {
      return switch (this) {
        case NAMED_LWLOCK, STATEMENT_LOCK, ANONYMOUS -> true;
        case PAGE, NAMED_FIELD, GLOBAL_EVENT -> false;
      };
    }
  }

  final Scheduler scheduler;
  private final Category category;
  private final Object name;
  private final int serial;
  private long lastWriteHash;
  private long readHashSum;

  /** Creates an anonymous object. */
  SharedObject(Scheduler scheduler) {
    this(scheduler, Category.ANONYMOUS, "");
  }

  SharedObject(Scheduler scheduler, Category category, Object name) {
    this.category = category;
    this.scheduler = scheduler;
    this.name = name;
    this.serial = scheduler.allocateSerial();
  }

  public Category category() {
    return category;
  }

  /** Returns the object's index in creation order within its simulation, from 0. */
  public int serial() {
    return serial;
  }

  /** Whether {@code op} would complete now without blocking or failing. */
  public boolean canProceed(Operation op) {
    return true;
  }

  /** Adds {@code op} to this object's history, and returns the thread's new history hash. */
  long recordAccess(Operation op, long historyHash) {
    if (op.isCommutative()) {
      long newHash = HashMixer.mix(historyHash, lastWriteHash);
      readHashSum += newHash;
      return newHash;
    }
    lastWriteHash = HashMixer.mix(HashMixer.mix(historyHash, lastWriteHash), readHashSum);
    readHashSum = 0;
    return lastWriteHash;
  }

  @Override
  public String toString() {
    return name.toString();
  }
}

package walsim.engine.runtime;

/** A long that threads share without an LWLock. Every access is sequentially consistent. */
public interface SharedLong {
  long get();

  /** Reads the value without a scheduling point. For assertions and the only writer. */
  long peek();

  void set(long value);

  /** Adds atomically, and returns the sum. */
  long add(long delta);

  /** Sets {@code value} if the current value is {@code expected}, and returns whether it was. */
  boolean compareAndSet(long expected, long value);
}

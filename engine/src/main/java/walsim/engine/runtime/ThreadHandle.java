package walsim.engine.runtime;

/** A thread that was started. */
public interface ThreadHandle {
  /** Waits until the thread has terminated. */
  void join();
}

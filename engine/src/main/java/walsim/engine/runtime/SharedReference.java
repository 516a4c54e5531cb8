package walsim.engine.runtime;

import org.jspecify.annotations.Nullable;

/** A reference that threads share without an LWLock. Initially null. */
public interface SharedReference<T> {
  @Nullable T get();

  void set(@Nullable T value);
}

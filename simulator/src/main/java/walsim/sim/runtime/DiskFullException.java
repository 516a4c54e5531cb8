package walsim.sim.runtime;

import java.io.IOException;
import java.io.UncheckedIOException;

/** Thrown when a write needs space on a full {@link SimDisk} (ENOSPC). */
public final class DiskFullException extends UncheckedIOException {
  private static final long serialVersionUID = 1L;

  DiskFullException() {
    super("No space left on device", new IOException());
  }
}

package walsim.engine.replication;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives sessions the status of the node's WAL receiver. Thread-safe. */
public final class WalReceiverRegistry {
  /** Not a runtime reference, because its accesses must not be scheduling points. */
  private volatile Supplier<@Nullable WalReceiverStatus> source = () -> null;

  /** {@code statusSource} must be thread-safe. */
  public void register(Supplier<@Nullable WalReceiverStatus> statusSource) {
    source = statusSource;
  }

  /** Returns null unless a receiver is connected to its upstream. */
  public @Nullable WalReceiverStatus get() {
    return source.get();
  }
}

package walsim.sim.runtime;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The platform threads that execute one simulation at a time. Exactly one of them runs. Control
 * passes directly between two carriers, and only if the next or the previous simulated thread is
 * inside a continuation.
 */
public final class CarrierThreadPool implements AutoCloseable {
  /** A platform thread that parks until another carrier unparks it. */
  static final class Carrier {
    private Thread thread;
    private volatile boolean hasPermit;

    private Carrier(Thread thread) {
      this.thread = thread;
    }

    /** Unparks {@code next}, and parks the calling thread until a carrier unparks it. */
    void transferTo(Carrier next) {
      next.unpark();
      park();
    }

    private void unpark() {
      hasPermit = true;
      LockSupport.unpark(thread);
    }

    private void park() {
      while (!hasPermit) {
        LockSupport.park();
      }
      hasPermit = false;
    }
  }

  private final Carrier mainCarrier = new Carrier(Thread.currentThread());
  private final Deque<Carrier> idleCarriers = new ArrayDeque<>();
  private @Nullable Consumer<Carrier> task;

  /**
   * Registers the calling thread as the main carrier of a run. Any other idle carrier that is
   * unparked runs {@code newTask}, which returns after the carrier has become idle and has been
   * unparked again.
   */
  Carrier beginRun(Consumer<Carrier> newTask) {
    mainCarrier.thread = Thread.currentThread();
    task = newTask;
    return mainCarrier;
  }

  Carrier mainCarrier() {
    return mainCarrier;
  }

  /** Marks {@code currentCarrier} as idle, and transfers control to {@code next}. */
  void releaseCarrier(Carrier currentCarrier, Carrier next) {
    claimCarrier(next);
    idleCarriers.push(currentCarrier);
    currentCarrier.transferTo(next);
  }

  /** Removes {@code carrier} from the idle carriers, if present. */
  Carrier claimCarrier(Carrier carrier) {
    idleCarriers.remove(carrier);
    return carrier;
  }

  /** Returns an idle carrier, or starts a new one. */
  Carrier findIdleCarrier() {
    if (idleCarriers.isEmpty()) {
      var carrier = new Carrier(mainCarrier.thread);
      carrier.thread = new Thread(() -> runCarrierLoop(carrier), "carrier");
      carrier.thread.setDaemon(true);
      carrier.thread.start();
      return carrier;
    }
    return idleCarriers.contains(mainCarrier) ? mainCarrier : idleCarriers.getFirst();
  }

  private void runCarrierLoop(Carrier carrier) {
    carrier.park();
    for (Consumer<Carrier> next = task; next != null; next = task) {
      next.accept(carrier);
    }
  }

  @Override
  public void close() {
    task = null;
    idleCarriers.forEach(Carrier::unpark);
    idleCarriers.clear();
  }
}

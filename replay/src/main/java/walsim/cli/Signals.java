package walsim.cli;

import java.lang.reflect.Proxy;

/**
 * Installs signal handlers. A shutdown hook is not sufficient: once the JVM is shutting down,
 * Chronicle cannot load, and its own hook closes queues that a stopping node still writes to.
 */
final class Signals {
  private Signals() {}

  /** Uses reflection because javac's warning about {@code sun.misc.Signal} cannot be turned off. */
  static void installHandler(String name, Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      signal
          .getMethod("handle", signal, handler)
          .invoke(
              null,
              signal.getConstructor(String.class).newInstance(name),
              Proxy.newProxyInstance(
                  Signals.class.getClassLoader(),
                  new Class<?>[] {handler},
                  (_, _, _) -> {
                    action.run();
                    return null;
                  }));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this JVM does not let walsim catch SIG" + name, e);
    }
  }
}

package walsim.postgres;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;

/** A POSIX signal. It is sent by kill(2), which costs a thousandth of running pg_ctl. */
enum ProcessSignal {
  SIGHUP(1),
  SIGINT(2),
  SIGQUIT(3);

  @SuppressWarnings("restricted")
  private static final MethodHandle KILL =
      Linker.nativeLinker()
          .downcallHandle(
              Linker.nativeLinker().defaultLookup().findOrThrow("kill"),
              FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT));

  private final int number;

  ProcessSignal(int number) {
    this.number = number;
  }

  /** Does nothing if the process has exited. */
  void sendTo(long pid) {
    if (pid <= 0) {
      throw new IllegalArgumentException("pid " + pid + " would select a process group");
    }
    try {
      int _ = (int) KILL.invokeExact((int) pid, number);
    } catch (Throwable e) {
      throw new IllegalStateException("cannot send " + this + " to pid " + pid, e);
    }
  }
}

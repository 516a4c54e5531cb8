package walsim.explore;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import walsim.sim.runtime.SimThread;

/** Counts the steps of each thread by their description. */
final class StepCounts {
  private final Map<List<String>, Integer> counts = new HashMap<>();

  /**
   * Describes the next step of {@code thread}, such as "share block 3 of base/5/16386". Saved
   * schedules contain these strings, so the verbs must not change.
   */
  static String describeNextStep(SimThread thread) {
    String verb =
        switch (thread.op()) {
          case RESUME -> "resume";
          case READ -> "read";
          case WRITE -> "write";
          case LOCK -> "latch";
          case LOCK_SHARED -> "share";
          case TRY_LOCK -> "try";
          case UNLOCK, UNLOCK_SHARED -> "unlatch";
          case GLOBAL -> "cause";
        };
    return (verb + " " + requireNonNullElse(thread.target(), "")).strip();
  }

  /** Returns which occurrence of its description the next step of {@code thread} is, from 1. */
  int getNextOccurrence(SimThread thread) {
    return counts.getOrDefault(List.of(thread.name(), describeNextStep(thread)), 0) + 1;
  }

  void countStep(SimThread thread) {
    counts.merge(List.of(thread.name(), describeNextStep(thread)), 1, Integer::sum);
  }
}

package walsim.explore;

import java.util.Arrays;
import java.util.List;
import walsim.engine.runtime.InjectionPoint;
import walsim.sim.runtime.HashMixer;
import walsim.sim.runtime.SharedObject;
import walsim.sim.runtime.SimThread;
import walsim.wal.RecordKind;

/**
 * Selects the steps at which one run may preempt: a subset of the threads, and either injection
 * points or some groups of shared objects.
 */
final class PreemptionFilter {
  /** The preemption period of a step that the filter excludes. */
  static final int NEVER = -1;

  // The keys are arbitrary, but a different value changes the schedules that a seed generates.
  private static final int PAGE_GROUP_KEY = 93_832_333;
  private static final int NAMED_FIELD_GROUP_KEY = 114_801;

  /** The steps that the filter includes. */
  private enum Mode {
    /** The step after each injection point. */
    POINTS(4),
    /** The step after some injection points, with long delays. */
    SOME_POINTS(7),
    /**
     * The acquisition of an LWLock after one of its group was released from exclusive mode, within
     * one statement or WAL record. Other threads can see the intermediate state there.
     */
    REACQUISITIONS(5),
    PAGES(2),
    SOME_KINDS(2),
    ALL(2);

    private static final int TOTAL_WEIGHT =
        Arrays.stream(values()).mapToInt(mode -> mode.weight).sum();

    private final int weight;

    Mode(int weight) {
      this.weight = weight;
    }

    static Mode select(long seed) {
      int remaining = hashToRange(seed, 1, TOTAL_WEIGHT);
      for (Mode mode : values()) {
        remaining -= mode.weight;
        if (remaining < 0) {
          return mode;
        }
      }
      throw new AssertionError("the weights do not add up to " + TOTAL_WEIGHT);
    }
  }

  private final long seed;
  private final Mode mode;

  /** The preemption period of each object by serial number, or 0 if it is not computed yet. */
  private int[] periods = new int[256];

  PreemptionFilter(long seed) {
    this.seed = seed;
    this.mode = Mode.select(seed);
  }

  /**
   * Whether {@code thread} may be preempted. While an excluded thread runs, the other threads stay
   * at their steps.
   */
  boolean includes(SimThread thread) {
    return switch (mode) {
      case POINTS, SOME_POINTS -> true;
      case REACQUISITIONS, ALL -> includes(thread, 3);
      case PAGES, SOME_KINDS -> includes(thread, 1);
    };
  }

  /** In {@code quarters} of 4 runs it includes the nodes' processes, and else whole nodes. */
  private boolean includes(SimThread thread, int quarters) {
    return hashToRange(seed, 2, 4) < quarters
        ? thread.type().isNodeProcess()
        : hashToRange(seed, thread.getNodePrefix().hashCode(), 4) > 0;
  }

  /** Whether a preempted thread also stays behind the threads that start later. */
  boolean hasLongDelays() {
    return switch (mode) {
      case SOME_POINTS -> true;
      case POINTS, REACQUISITIONS -> false;
      case PAGES, SOME_KINDS, ALL -> hashToRange(seed, 3, 4) == 0;
    };
  }

  /** Whether no thread is preempted during another's delay, so the others finish their work. */
  boolean delaysOneThread() {
    return mode == Mode.SOME_POINTS && hashToRange(seed, 6, 3) > 0;
  }

  /** Whether the step of a session that was preempted once then runs to its end. */
  boolean preemptsSessionsOnce() {
    return (mode == Mode.POINTS || mode == Mode.PAGES) && hashToRange(seed, 7, 3) > 0;
  }

  /** Returns n such that one in n steps is preempted, or {@link #NEVER}. */
  int getPreemptionPeriod(InjectionPoint point) {
    return getSitePeriod(point.label().hashCode());
  }

  /** Returns the period for the first step in the redo of a record of {@code kind}. */
  int getPreemptionPeriod(RecordKind kind) {
    return hashToRange(seed, 4, 5) == 0 ? getSitePeriod(kind.toString().hashCode()) : NEVER;
  }

  private int getSitePeriod(int siteKey) {
    return mode == Mode.POINTS || (mode == Mode.SOME_POINTS && hashToRange(seed, siteKey, 2) == 0)
        ? selectPeriod(siteKey)
        : NEVER;
  }

  /**
   * Returns the period for a step that acquires, reads or writes {@code object}.
   *
   * @param releasedGroups the {@linkplain #getGroupBit bits} of the LWLocks that the thread has
   *     released from exclusive mode during its statement or WAL record
   */
  int getPreemptionPeriod(SharedObject object, long releasedGroups) {
    if (object.serial() >= periods.length) {
      periods = Arrays.copyOf(periods, 2 * object.serial());
    }
    if (periods[object.serial()] == 0) {
      periods[object.serial()] = isIncluded(object) ? selectPeriod(getGroupKey(object)) : NEVER;
    }
    int period = periods[object.serial()];
    return period != NEVER
            && mode == Mode.REACQUISITIONS
            && (releasedGroups & getGroupBit(object)) == 0
        ? NEVER
        : period;
  }

  private boolean isIncluded(SharedObject object) {
    boolean isPage = object.category() == SharedObject.Category.PAGE;
    return switch (mode) {
      case POINTS, SOME_POINTS -> false;
      case REACQUISITIONS ->
          hashToRange(seed, 5, 3) > 0 ? isPage : hashToRange(seed, getGroupKey(object), 3) == 0;
      case PAGES -> isPage;
      case SOME_KINDS -> hashToRange(seed, getGroupKey(object), 3) == 0;
      case ALL -> true;
    };
  }

  /** Returns a bit that stands for the group of {@code object}. Two groups may share a bit. */
  long getGroupBit(SharedObject object) {
    return mode == Mode.REACQUISITIONS
        ? 1L << hashToRange(seed, ~getGroupKey(object), Long.SIZE)
        : 0;
  }

  /** Objects with the same key are selected together, and have the same preemption period. */
  private static int getGroupKey(SharedObject object) {
    return switch (object.category()) {
      case PAGE -> PAGE_GROUP_KEY;
      case NAMED_FIELD, GLOBAL_EVENT -> NAMED_FIELD_GROUP_KEY;
      case NAMED_LWLOCK, STATEMENT_LOCK -> object.toString().hashCode();
      case ANONYMOUS -> 0;
    };
  }

  private int selectPeriod(int groupKey) {
    List<Integer> choices =
        switch (mode) {
          case POINTS, SOME_POINTS -> List.of(1, 1, 2, 3);
          case REACQUISITIONS -> List.of(1, 1, 2);
          case PAGES -> List.of(2, 3, 4, 8);
          case SOME_KINDS -> List.of(2, 3, 5, 10, 30);
          case ALL -> List.of(4, 10, 25, 60);
        };
    return choices.get(hashToRange(~seed, mode == Mode.ALL ? 0 : groupKey, choices.size()));
  }

  /**
   * Returns a pseudorandom number below {@code bound} that depends only on {@code key} and {@code
   * salt}.
   */
  static int hashToRange(long key, int salt, int bound) {
    return Math.floorMod(HashMixer.mix(key, salt), bound);
  }
}

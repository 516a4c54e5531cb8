package walsim.engine.lock;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.BeforeTry;
import net.jqwik.api.statistics.Statistics;
import walsim.engine.lock.LockRequest.Outcome;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.live.SingleThreadedRuntime;

/**
 * Checks random transactions against the graph of hard edges, which no queue reordering changes.
 */
class DeadlockDetectorTest {
  private record Wait(LockTag tag, LockMode mode, LockRequest request) {}

  private final NodeRuntime runtime = new SingleThreadedRuntime();
  private final Map<LockOwner, Wait> waits = new LinkedHashMap<>();
  private LockManager locks;

  @BeforeTry
  void resetLockManager() {
    waits.clear();
    locks = new LockManager(runtime, 100);
  }

  @Property(seed = "1", tries = 400)
  void detectsExactlyTheRealDeadlocksAndLosesNoWakeup(@ForAll long seed) {
    var random = new Random(seed);
    List<LockOwner> owners =
        IntStream.range(0, 6)
            .mapToObj(i -> new LockOwner("p" + i, runtime.createConditionVariable()))
            .toList();
    int deadlocks = 0;
    for (int step = 0; step < 60; step++) {
      LockOwner owner = owners.get(random.nextInt(owners.size()));
      if (waits.containsKey(owner)) {
        deadlocks += runDeadlockCheck(owner) ? 1 : 0;
      } else if (random.nextInt(6) == 0) {
        locks.releaseAll(owner);
      } else {
        LockTag tag = LockTag.ofRelation(5, random.nextInt(3));
        LockMode mode = LockMode.of(1 + random.nextInt(8));
        LockRequest request = locks.requestLock(owner, tag, mode, true);
        waits.put(owner, new Wait(tag, mode, request));
        if (locks.getOutcome(request) == Outcome.DEADLOCK) {
          assertThat(isInCycle(owner)).as("immediate deadlock of %s", owner).isTrue();
          locks.releaseAll(owner);
          deadlocks++;
        }
      }
      removeCompletedRequests();
      assertNoConflictingGrants();
    }

    // Each waiter checks once, as after deadlock_timeout. Afterwards every transaction must finish.
    owners.stream().filter(waits::containsKey).forEach(this::runDeadlockCheck);
    for (int round = 0; round <= owners.size(); round++) {
      owners.stream().filter(owner -> !waits.containsKey(owner)).forEach(locks::releaseAll);
      removeCompletedRequests();
    }
    assertThat(waits).isEmpty();
    assertThat(locks.listGrants()).isEmpty();
    Statistics.collect(deadlocks > 0);
    Statistics.coverage(seen -> seen.check(true).percentage(percent -> percent > 30));
  }

  private boolean runDeadlockCheck(LockOwner owner) {
    boolean inCycle = isInCycle(owner);
    boolean anyCycle = waits.keySet().stream().anyMatch(this::isInCycle);
    locks.checkDeadlock(owner);
    boolean failed = locks.getOutcome(waits.get(owner).request) == Outcome.DEADLOCK;
    if (inCycle || !anyCycle) {
      assertThat(failed).as("deadlock of %s", owner).isEqualTo(inCycle);
    }
    if (failed) {
      locks.releaseAll(owner);
    }
    removeCompletedRequests();
    return failed;
  }

  private boolean isInCycle(LockOwner start) {
    var reached = new ArrayList<>(findConflictingHolders(start));
    for (int i = 0; i < reached.size(); i++) {
      findConflictingHolders(reached.get(i)).stream()
          .filter(next -> !reached.contains(next))
          .forEach(reached::add);
    }
    return reached.contains(start);
  }

  private List<LockOwner> findConflictingHolders(LockOwner owner) {
    Wait wait = waits.get(owner);
    return wait == null ? List.of() : findConflictingHolders(owner, wait.tag, wait.mode);
  }

  private List<LockOwner> findConflictingHolders(LockOwner owner, LockTag tag, LockMode mode) {
    return locks.listGrants().stream()
        .filter(grant ->
            grant.owner() != owner && grant.tag().equals(tag) && grant.mode().conflictsWith(mode))
        .map(LockManager.Grant::owner)
        .toList();
  }

  private void removeCompletedRequests() {
    waits.values().removeIf(wait -> locks.getOutcome(wait.request) != Outcome.WAITING);
  }

  private void assertNoConflictingGrants() {
    assertThat(locks.listGrants())
        .allMatch(
            grant -> findConflictingHolders(grant.owner(), grant.tag(), grant.mode()).isEmpty());
  }
}

package walsim.analysis.forecast;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import walsim.wal.Xids;

/**
 * A reference model of a standby, with a step of one millisecond. Unlike a forecast, it knows the
 * exact arrival time of each chunk and the exact start time of each query, which it draws at random
 * within the bounds that a forecast assumes.
 */
final class ReferenceStandby {
  /** A query on the standby. A {@code relation} of 0 means that it reads no table. */
  static final class Session {
    final int database;
    final int relation;
    final int start;
    final int durationMillis;
    boolean cancelled;
    private int startTime;
    private int xmin = Xids.NONE;
    private int endTime = Integer.MAX_VALUE;
    private boolean hasLock;
    private boolean hasEnded;

    /** The query pins its relation's page in every second interval of this length; never if 0. */
    int pinIntervalMillis;

    Session(int database, int relation, int start, int millis) {
      this.database = database;
      this.relation = relation;
      this.start = start;
      this.durationMillis = millis;
    }
  }

  private final List<TimedWalBuilder.Event> events;
  private final List<Session> sessions;
  private final int delay;
  private final Random random;

  /** The arrival time of each chunk, by the index of its first record. */
  private final NavigableMap<Integer, Integer> chunkArrivals = new TreeMap<>();

  private final Set<Integer> runningXids = new HashSet<>();
  private final List<TimedWalBuilder.Event> locks = new ArrayList<>();
  private int nextCompletedXid;
  private int now;
  private int deadline;
  private int maxLag;

  ReferenceStandby(TimedWalBuilder wal, List<Session> sessions, int delay, Random random) {
    this.events = wal.events;
    this.sessions = sessions;
    this.delay = delay;
    this.random = random;
    this.nextCompletedXid = wal.getFirstXid();
    sessions.forEach(session -> session.startTime = session.start + random.nextInt(-45, 45));
    int maxTransitMillis = random.nextBoolean() ? 5 : 395;
    int arrivalTime = 0;
    for (int first = 0, i = 0; i < events.size(); i++) {
      TimedWalBuilder.Event event = events.get(i);
      if (event.kind() == TimedWalBuilder.EventKind.COMMIT || random.nextInt(3) == 0) {
        int at = Math.max(arrivalTime, event.timeMillis() + random.nextInt(maxTransitMillis));
        if (at > arrivalTime || chunkArrivals.isEmpty()) {
          chunkArrivals.put(first, at);
        }
        arrivalTime = at;
        first = i + 1;
      }
    }
  }

  /** Returns the maximum time from a record's arrival to the end of its redo, in milliseconds. */
  int replayAll() {
    for (int known = 0, i = 0; i < events.size(); i++) {
      int arrivalTime = chunkArrivals.floorEntry(i).getValue();
      while (now < arrivalTime) {
        advanceClock();
      }
      if (i == known) {
        int latest = i;
        for (Integer next = chunkArrivals.higherKey(latest);
            next != null && chunkArrivals.get(next) <= now;
            next = chunkArrivals.higherKey(next)) {
          latest = next;
        }
        deadline = latest == i ? now + delay : deadline;
        known = requireNonNullElse(chunkArrivals.higherKey(latest), events.size());
      }
      replayEvent(events.get(i));
      maxLag = Math.max(maxLag, now - arrivalTime);
    }
    return maxLag;
  }

  private void replayEvent(TimedWalBuilder.Event event) {
    switch (event.kind()) {
      case BEGIN -> runningXids.add(event.xid());
      case COMMIT -> {
        runningXids.remove(event.xid());
        nextCompletedXid = Xids.getNewer(nextCompletedXid, Xids.getNext(event.xid()));
        locks.removeIf(lock -> lock.xid() == event.xid());
        sessions.forEach(this::advanceSession);
      }
      case PRUNE -> {
        for (Session conflicting :
            sessions.stream()
                .filter(session ->
                    session.database == event.database()
                        && session.xmin != Xids.NONE
                        && !Xids.precedes(event.xid(), session.xmin))
                .toList()) {
          for (int sleepMillis = 1;
              !conflicting.hasEnded && now < deadline;
              sleepMillis = Math.min(1000, 2 * sleepMillis)) {
            for (int remainingMillis = sleepMillis;
                remainingMillis > 0 && !conflicting.hasEnded;
                remainingMillis--) {
              advanceClock();
            }
          }
          cancelSession(conflicting);
        }
        waitForCleanupLock(event);
      }
      case INDEX_VACUUM -> waitForCleanupLock(event);
      case LOCK -> {
        locks.add(event);
        List<Session> holders =
            sessions.stream()
                .filter(session -> session.hasLock && readsRelation(session, event))
                .toList();
        while (now < deadline && !holders.stream().allMatch(holder -> holder.hasEnded)) {
          advanceClock();
        }
        holders.forEach(ReferenceStandby::cancelSession);
      }
    }
  }

  private void waitForCleanupLock(TimedWalBuilder.Event event) {
    while (now < deadline && sessions.stream().anyMatch(session -> holdsPin(session, event))) {
      advanceClock();
    }
    sessions.stream()
        .filter(session -> holdsPin(session, event))
        .forEach(ReferenceStandby::cancelSession);
  }

  private boolean holdsPin(Session session, TimedWalBuilder.Event event) {
    return session.hasLock
        && !session.hasEnded
        && readsRelation(session, event)
        && session.pinIntervalMillis > 0
        && (now - session.startTime) / session.pinIntervalMillis % 2 == 0;
  }

  private static boolean readsRelation(Session session, TimedWalBuilder.Event lock) {
    return session.database == lock.database() && session.relation == lock.relation();
  }

  private static void cancelSession(Session session) {
    session.cancelled |= !session.hasEnded;
    session.hasEnded = true;
  }

  private void advanceClock() {
    now++;
    sessions.forEach(this::advanceSession);
  }

  private void advanceSession(Session session) {
    session.hasEnded |= now >= session.endTime;
    if (now >= session.startTime && !session.hasEnded && !session.hasLock) {
      session.hasLock = locks.stream().noneMatch(lock -> readsRelation(session, lock));
      // Under READ COMMITTED, a statement that has waited for its lock takes a new snapshot.
      if (session.xmin == Xids.NONE || (session.hasLock && random.nextBoolean())) {
        session.xmin = runningXids.stream().reduce(nextCompletedXid, Xids::getOlder);
      }
      session.endTime = session.hasLock ? now + session.durationMillis : session.endTime;
    }
  }
}

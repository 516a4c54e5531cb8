package walsim.scenario;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.StringJoiner;
import java.util.TreeMap;
import walsim.check.Violations;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.Continuation;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.SharedLong;

/** Collects the transcript of a run, and stops the run at its first violation. */
final class TranscriptRecorder {
  private final Cluster cluster;
  private final LWLock lock;
  private final SharedLong stopRequested;
  private final ConditionVariable stateChanged;
  private final List<Transcript.Entry> entries = new ArrayList<>();
  private final List<Violations.Violation> violations = new ArrayList<>();

  /** The last three parameters are the runner's. */
  TranscriptRecorder(
      Cluster cluster, LWLock lock, SharedLong stopRequested, ConditionVariable stateChanged) {
    this.cluster = cluster;
    this.lock = lock;
    this.stopRequested = stopRequested;
    this.stateChanged = stateChanged;
  }

  Transcript createTranscript(Scenario scenario) {
    try (var _ = lock.acquireShared()) {
      return new Transcript(scenario, List.copyOf(entries), List.copyOf(violations));
    }
  }

  /** The caller holds the runner's lock exclusively. */
  void appendEntryLocked(Transcript.Entry entry) {
    entries.add(entry);
  }

  /** Returns a continuation that checks the {@code at-most} of {@code step}, which begins now. */
  Continuation withMetricLimits(Step step, Continuation next) {
    var limits = new TreeMap<String, Long>(step.expectation().atMost());
    var initialCounts = new HashMap<String, Long>();
    limits.keySet().forEach(metric -> initialCounts.put(metric, cluster.getMetric(metric)));
    return () -> {
      limits.forEach((metric, limit) -> {
        long increase = cluster.getMetric(metric) - initialCounts.getOrDefault(metric, 0L);
        if (increase > limit) {
          reportStepViolation(
              "expectation",
              step,
              "expected " + metric + " to increase by at most " + limit + ", but got " + increase);
        }
      });
      return next.resume();
    };
  }

  void handleUnexpectedOutcome(Step step, Outcome outcome, String problem) {
    if (outcome.failure() != null && cluster.isToleratedFailure(outcome.failure())) {
      requestStop();
    } else {
      var message = new StringJoiner("; ").add(problem);
      cluster.describeLostCommits(step.action()).forEach(message::add);
      reportStepViolation("expectation", step, message.toString());
    }
  }

  void appendEntry(Transcript.Entry entry) {
    try (var _ = lock.acquireExclusive()) {
      entries.add(entry);
    }
  }

  void collectViolations() {
    recordFirstViolation(cluster.drainViolations());
  }

  void reportStepViolation(String check, Step step, String problem) {
    recordFirstViolation(
        List.of(
            new Violations.Violation(
                check,
                (step.line() > 0 ? "line " + step.line() + " " : "")
                    + "("
                    + step.action()
                    + ") "
                    + problem)));
  }

  /** Records only the first violation of the run, because later ones are its consequences. */
  void recordFirstViolation(List<Violations.Violation> newViolations) {
    if (!newViolations.isEmpty()) {
      try (var _ = lock.acquireExclusive()) {
        if (stopRequested.get() == 0 && violations.isEmpty()) {
          violations.add(newViolations.get(0));
        }
      }
      requestStop();
    }
  }

  private void requestStop() {
    stopRequested.set(1);
    stateChanged.signal();
  }
}

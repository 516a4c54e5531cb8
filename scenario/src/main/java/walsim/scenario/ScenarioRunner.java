package walsim.scenario;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.Continuation;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.SharedLong;
import walsim.engine.runtime.SharedReference;
import walsim.engine.runtime.Suspension;

/**
 * Executes a scenario's steps, and stops at the first violation. The top-level steps run on one
 * thread, and each track of a race on another. One LWLock protects the state that they share.
 */
public final class ScenarioRunner {
  private static final long POLL_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  /** A step that was submitted to the cluster. {@code outcome} is null until it finishes. */
  private record Job(Step step, SharedReference<Outcome> outcome) {}

  private final Scenario scenario;
  private final Cluster cluster;
  private final NodeRuntime runtime;
  private final long stallTimeoutNanos;
  private final ConditionVariable stateChanged;
  private final SharedLong runningTrackCount;
  private final SharedLong stopRequested;
  private final LWLock lock;
  private final TranscriptRecorder recorder;
  private final List<Job> blockedJobs = new ArrayList<>();
  private final Map<String, String> savedValues = new HashMap<>();
  private final LogExpectations logExpectations;

  /** Called with the index of each top-level step before that step begins. */
  private final IntConsumer beforeStep;

  public ScenarioRunner(Scenario scenario, Cluster cluster, IntConsumer beforeStep) {
    this.scenario = scenario;
    this.cluster = cluster;
    this.beforeStep = beforeStep;
    this.logExpectations = new LogExpectations(cluster);
    this.runtime = cluster.runtime();
    this.stallTimeoutNanos = StepTimeout.computeNanos(scenario);
    this.stateChanged = runtime.createConditionVariable();
    this.runningTrackCount = runtime.createSharedLong(0);
    this.stopRequested = runtime.createSharedLong(0);
    this.lock = runtime.createLWLock("runner");
    this.recorder = new TranscriptRecorder(cluster, lock, stopRequested, stateChanged);
  }

  /** Returns the complete run, to be executed on a thread of the cluster's runtime. */
  public Continuation createScriptContinuation() {
    List<Step> script = scenario.buildScript();
    return () -> runScriptStep(script, 0);
  }

  /**
   * The transcript is complete only after the continuation from {@link #createScriptContinuation}
   * has finished.
   */
  public Transcript getTranscript() {
    return recorder.createTranscript(scenario);
  }

  private @Nullable Suspension runScriptStep(List<Step> script, int index) {
    recorder.collectViolations();
    if (stopRequested.get() != 0) {
      return null;
    }
    if (index == script.size()) {
      collectFinishedJobs();
      checkUnawaitedJobs();
      recorder.recordFirstViolation(cluster.collectFinalViolations());
      return null;
    }
    beforeStep.accept(index);
    return new Suspension(
        stateChanged,
        () -> true,
        () ->
            executeStep(
                script.get(index),
                scenario.quiesces(),
                () ->
                    new Suspension(
                        stateChanged, () -> true, () -> runScriptStep(script, index + 1))));
  }

  private @Nullable Suspension runTrackStep(List<Step> track, int index) {
    recorder.collectViolations();
    if (stopRequested.get() == 0 && index < track.size()) {
      return executeStep(
          track.get(index),
          false,
          () -> new Suspension(stateChanged, () -> true, () -> runTrackStep(track, index + 1)));
    }
    runningTrackCount.add(-1);
    stateChanged.signal();
    return null;
  }

  private @Nullable Suspension executeStep(Step step, boolean quiesces, Continuation next) {
    Continuation limited =
        step.expectation().atMost().isEmpty() ? next : recorder.withMetricLimits(step, next);
    Continuation continuation = quiesces ? () -> awaitQuiescence(step, limited) : limited;
    Action action = step.action();
    collectFinishedJobs();
    recorder.appendEntry(new Transcript.Began(step));
    if (quiesces && step.expectation().allowsWaiting() && !step.expectation().isPolled()) {
      Job job = action instanceof Action.Await ? removeBlockedJob(step) : submitJob(step);
      return job == null
          ? limited.resume()
          : awaitQuiescence(step, () -> recordQuiescentJob(step, job, limited));
    }
    return switch (action) {
      case Action.Sleep sleep ->
          new Suspension(
              stateChanged,
              () -> false,
              runtime.computeDeadline(sleep.durationNanos()),
              continuation);
      case Action.Race race -> startRace(step, race, continuation);
      case Action.Await _ -> awaitJobIfPresent(step, removeBlockedJob(step), continuation);
      case Action.ExpectLog expected ->
          checkLog(step, expected, runtime.computeDeadline(stallTimeoutNanos), continuation);
      case Action.Query _,
          Action.Configure _,
          Action.EndBackend _,
          Action.Admin _,
          Action.Follow _,
          Action.FileTransfer _,
          Action.Changes _,
          Action.SetBreakpoint _,
          Action.ClearBreakpoint _,
          Action.Converge _ ->
          awaitJobIfPresent(step, submitJob(step), continuation);
    };
  }

  private Suspension awaitQuiescence(Step step, Continuation next) {
    SharedLong isQuiescent = runtime.createSharedLong(0);
    cluster.submitQuiescenceWait(() -> {
      isQuiescent.set(1);
      stateChanged.signal();
    });
    return new Suspension(
        stateChanged,
        () -> isQuiescent.get() != 0 || stopRequested.get() != 0,
        runtime.computeDeadline(stallTimeoutNanos),
        () -> {
          if (isQuiescent.get() == 0) {
            recorder.collectViolations();
            recorder.reportStepViolation("step-finishes", step, "left the cluster active");
          }
          return next.resume();
        });
  }

  /** A job that is unfinished while the cluster is quiescent is blocked. */
  private @Nullable Suspension recordQuiescentJob(Step step, Job job, Continuation next) {
    Outcome outcome = job.outcome.get();
    if (outcome != null) {
      checkOutcome(step, job, outcome);
    } else if (stopRequested.get() == 0) {
      recordBlockedJob(job, cluster.findWaitReason(job.step.action()));
    }
    return next.resume();
  }

  private void recordBlockedJob(Job job, @Nullable String waitReason) {
    recorder.appendEntry(
        new Transcript.Blocked(job.step, requireNonNullElse(waitReason, "for its completion")));
    try (var _ = lock.acquireExclusive()) {
      blockedJobs.add(job);
    }
  }

  private @Nullable Suspension awaitJobIfPresent(
      Step step, @Nullable Job job, Continuation continuation) {
    return job == null
        ? continuation.resume()
        : awaitJob(step, job, runtime.computeDeadline(stallTimeoutNanos), continuation);
  }

  private @Nullable Suspension checkLog(
      Step step, Action.ExpectLog expected, long deadline, Continuation continuation) {
    boolean found;
    try (var _ = lock.acquireExclusive()) {
      found = logExpectations.hasNewLine(expected);
      if (found) {
        logExpectations.consumeLine(expected);
      }
    }
    if (found == expected.isPresent()) {
      recorder.appendEntry(new Transcript.Ended(step, Outcome.DONE));
    } else if (!found && canRetry(deadline)) {
      return retryLater(() -> checkLog(step, expected, deadline, continuation));
    } else {
      recorder.collectViolations();
      recorder.reportStepViolation(
          "expectation", step, "the log has " + (found ? "a" : "no") + " new line with this text");
    }
    return continuation.resume();
  }

  private boolean canRetry(long deadline) {
    return stopRequested.get() == 0 && runtime.nanoTime() < deadline;
  }

  private Suspension retryLater(Continuation attempt) {
    return new Suspension(
        stateChanged, () -> false, runtime.computeDeadline(POLL_INTERVAL_NANOS), attempt);
  }

  private Suspension startRace(Step step, Action.Race race, Continuation continuation) {
    cluster.setRacing(true);
    runningTrackCount.set(race.tracks().size());
    for (List<Step> track : race.tracks()) {
      runtime.spawnResumable("track", () -> runTrackStep(track, 0));
    }
    return new Suspension(
        stateChanged,
        () -> runningTrackCount.get() == 0,
        () -> {
          cluster.setRacing(false);
          recorder.appendEntry(new Transcript.Ended(step, Outcome.DONE));
          return continuation.resume();
        });
  }

  private @Nullable Job submitJob(Step step) {
    Map<String, String> values;
    Job blockedJob;
    try (var _ = lock.acquireShared()) {
      values = Map.copyOf(savedValues);
      blockedJob = step.action() instanceof Action.Query ? findBlockedJob(step) : null;
    }
    if (blockedJob != null && step.expectation().allowsAnything()) {
      recorder.appendEntry(
          new Transcript.Blocked(
              step, "for line " + blockedJob.step.line() + ", and is skipped", true));
      return null;
    }
    if (blockedJob != null) {
      recorder.reportStepViolation(
          "expectation",
          step,
          "the session is still blocked in the step at line "
              + blockedJob.step.line()
              + ", and needs an await first");
      return null;
    }
    var job = new Job(step, runtime.createSharedReference());
    cluster.submit(
        step.action(),
        values,
        outcome -> {
          job.outcome.set(outcome);
          stateChanged.signal();
        });
    return job;
  }

  /** Records the outcomes of the finished steps that expect {@code any}; they need no await. */
  private void collectFinishedJobs() {
    try (var _ = lock.acquireExclusive()) {
      for (Job job : List.copyOf(blockedJobs)) {
        Outcome outcome = job.step.expectation().allowsAnything() ? job.outcome.get() : null;
        if (outcome != null) {
          blockedJobs.remove(job);
          recorder.appendEntryLocked(new Transcript.Ended(job.step, outcome));
        }
      }
    }
  }

  /** Returns null if the awaited step did not block, which its {@code one-of} allowed. */
  private @Nullable Job removeBlockedJob(Step await) {
    try (var _ = lock.acquireExclusive()) {
      Job job = findBlockedJob(await);
      blockedJobs.remove(job);
      return job;
    }
  }

  private @Nullable Job findBlockedJob(Step step) {
    for (Job job : blockedJobs) {
      if (job.step.action().subject().equals(step.action().subject())) {
        return job;
      }
    }
    return null;
  }

  /**
   * Waits until {@code job} finishes or, if {@code step} allows a wait, until it is blocked.
   *
   * @param stallDeadline the runtime's time in nanoseconds at which the step counts as stalled
   */
  private Suspension awaitJob(Step step, Job job, long stallDeadline, Continuation continuation) {
    boolean mayWait = step.expectation().allowsWaiting();
    return new Suspension(
        stateChanged,
        () -> job.outcome.get() != null || stopRequested.get() != 0,
        mayWait ? runtime.computeDeadline(POLL_INTERVAL_NANOS) : stallDeadline,
        () -> {
          Outcome outcome = job.outcome.get();
          if (outcome != null) {
            Expectation expectation = step.expectation();
            if (expectation.isPolled()
                && !expectation.accepts(outcome)
                && canRetry(stallDeadline)) {
              return retryLater(() ->
                  awaitJob(step, requireNonNull(submitJob(step)), stallDeadline, continuation));
            }
            checkOutcome(step, job, outcome);
            return continuation.resume();
          }
          if (stopRequested.get() != 0) {
            return continuation.resume();
          }
          String waitReason = cluster.findWaitReason(job.step.action());
          boolean stalled = runtime.nanoTime() >= stallDeadline;
          if (waitReason != null
              ? mayWait
              : step.expectation().allowsAnything()
                  && (stalled || cluster.hasStalled(job.step.action()))) {
            recordBlockedJob(job, waitReason);
          } else if (!stalled) {
            return awaitJob(step, job, stallDeadline, continuation);
          } else {
            recorder.collectViolations();
            recorder.reportStepViolation(
                cluster.getStallCheckName(job.step.action()),
                job.step,
                "did not finish" + (waitReason == null ? "" : ": waiting " + waitReason));
          }
          return continuation.resume();
        });
  }

  private void checkOutcome(Step step, Job job, Outcome outcome) {
    recorder.appendEntry(new Transcript.Ended(job.step, outcome));
    recorder.collectViolations();
    if (!step.expectation().accepts(outcome)) {
      boolean expectsTag = step.expectation().oneOf().getFirst() instanceof Expectation.HasTag;
      Object actual = expectsTag && outcome.failure() == null ? outcome.getLastTag() : outcome;
      recorder.handleUnexpectedOutcome(
          step, outcome, "expected " + step.expectation() + ", but got " + actual);
    }
    String name = step.savedValueName();
    if (name != null) {
      try (var _ = lock.acquireExclusive()) {
        savedValues.put(
            name,
            outcome
                .findLastRows()
                .filter(rows -> !rows.isEmpty())
                .map(rows -> rows.get(0).get(0))
                .orElse(savedValues.getOrDefault(name, "")));
      }
    }
  }

  /** A step may remain blocked at the end, but an error that no await collected is a violation. */
  private void checkUnawaitedJobs() {
    for (Job job : List.copyOf(blockedJobs)) {
      Outcome outcome = job.outcome.get();
      if (outcome != null
          && outcome.failure() != null
          && !job.step.expectation().allowsAnything()) {
        recorder.appendEntry(new Transcript.Ended(job.step, outcome));
        recorder.handleUnexpectedOutcome(
            job.step, outcome, "failed with no await that expects the error: " + outcome);
      }
    }
  }
}

package walsim.postgres;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.check.Violations;
import walsim.engine.runtime.Continuation;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.Suspension;
import walsim.engine.runtime.live.LiveRuntime;
import walsim.scenario.Action;
import walsim.scenario.Cluster;
import walsim.scenario.NodeCommandExecutor;
import walsim.scenario.NodeOperations;
import walsim.scenario.Outcome;
import walsim.scenario.Scenario;
import walsim.scenario.ScenarioRunner;
import walsim.scenario.Transcript;

/**
 * A scenario's nodes in other processes, whose sessions use PostgreSQL's wire protocol. Each action
 * runs on its own thread.
 *
 * @param <N> a node
 */
public abstract class ExternalCluster<N extends SessionNode> implements Cluster, AutoCloseable {
  /** An action's work, which may throw {@link StepFailure}, and the description of its wait. */
  public record Job(Supplier<Outcome> task, Supplier<Optional<String>> waitReason) {
    /** A job that has no result, and never counts as waiting. */
    public static Job of(Runnable task) {
      return new Job(
          () -> {
            task.run();
            return Outcome.DONE;
          },
          Optional::empty);
    }

    /** A job that runs {@code command} on the executor of {@code node}. */
    public static <N> Job ofNodeCommand(
        NodeOperations<N, N> operations,
        N node,
        Function<NodeCommandExecutor<N, N>, @Nullable Suspension> command,
        Supplier<Optional<String>> waitReason) {
      var outcome = new CompletableFuture<Outcome>();
      var executor = new NodeCommandExecutor<>(operations, node, outcome::complete);
      Continuation execution = () -> command.apply(executor);
      return new Job(
          () -> {
            execution.runToCompletion();
            return outcome.resultNow();
          },
          waitReason);
    }
  }

  /** The nodes by name, which the subclass adds before the run. */
  protected final Map<String, N> nodes = new LinkedHashMap<>();

  private final Scenario scenario;

  /** Fails at an uncaught exception in any of the cluster's threads. */
  private final CompletableFuture<Transcript> result = new CompletableFuture<>();

  private final NodeRuntime runtime = new LiveRuntime(0, result::completeExceptionally);
  private final Map<String, ClientSession> sessions = new LinkedHashMap<>();
  private final Map<Action, Job> jobs = Collections.synchronizedMap(new IdentityHashMap<>());

  /** Guarded by its own monitor, which is notified when an action finishes. */
  private final List<Action> unfinishedActions = new ArrayList<>();

  private final Queue<Violations.Violation> violations = new ConcurrentLinkedQueue<>();

  protected ExternalCluster(Scenario scenario) {
    this.scenario = scenario;
  }

  /** Returns the job of an action that {@link Cluster#submit} can receive. */
  protected abstract Job createJob(Action action, Map<String, String> savedValues);

  /** Runs the scenario. Call it once. */
  public final Transcript runScenario() {
    var translator = new StatementTranslator(scenario);
    scenario
        .sessions()
        .forEach((name, node) ->
            sessions.put(name, new ClientSession(name, getNode(node), this::getNode, translator)));
    var runner = new ScenarioRunner(scenario, this, _ -> {});
    runtime.spawn(
        "script",
        () -> {
          runner.createScriptContinuation().runToCompletion();
          result.complete(runner.getTranscript());
        });
    Poll.waitUntil(result::isDone);
    LiveRuntime.rethrowFailure(result);
    return result.join();
  }

  protected final N getNode(String name) {
    return requireNonNull(nodes.get(name));
  }

  protected final ClientSession getSession(String name) {
    return requireNonNull(sessions.get(name));
  }

  protected final N getSessionNode(String sessionName) {
    return getNode(requireNonNull(scenario.sessions().get(sessionName)));
  }

  @Override
  public final NodeRuntime runtime() {
    return runtime;
  }

  @Override
  public final void submit(
      Action action, Map<String, String> savedValues, Consumer<Outcome> onCompletion) {
    Job job = createJob(action, savedValues);
    jobs.put(action, job);
    synchronized (unfinishedActions) {
      unfinishedActions.add(action);
    }
    runtime.spawn(
        action.subject(),
        () -> {
          Outcome outcome;
          try {
            outcome = job.task.get();
          } catch (StepFailure e) {
            outcome = Outcome.ofFailure(e.failure());
          }
          Outcome.Failure failure = outcome.failure();
          if (failure != null && failure.state().startsWith("XX")) {
            violations.add(
                new Violations.Violation("no-unexpected-error", action.subject() + ": " + failure));
          }
          onCompletion.accept(outcome);
          synchronized (unfinishedActions) {
            unfinishedActions.remove(action);
            unfinishedActions.notifyAll();
          }
        });
  }

  /** Returns the submitted actions whose outcome the runner has not received, oldest first. */
  public final List<Action> listUnfinishedActions() {
    synchronized (unfinishedActions) {
      return List.copyOf(unfinishedActions);
    }
  }

  /**
   * Returns when an action finishes or after {@code timeout}, and at once if none is unfinished.
   */
  @SuppressWarnings("WaitNotInLoop") // Callers poll, so an early return is harmless.
  public final void awaitCompletion(Duration timeout) {
    synchronized (unfinishedActions) {
      try {
        if (!unfinishedActions.isEmpty()) {
          unfinishedActions.wait(timeout.toMillis());
        }
      } catch (InterruptedException e) {
        throw new IllegalStateException("interrupted while a step was running", e);
      }
    }
  }

  @Override
  public final @Nullable String findWaitReason(Action action) {
    return requireNonNull(jobs.get(action)).waitReason.get().orElse(null);
  }

  final void reportViolation(Violations.Violation violation) {
    violations.add(violation);
  }

  @Override
  public final List<Violations.Violation> drainViolations() {
    var drained = new ArrayList<Violations.Violation>();
    for (var next = violations.poll(); next != null; next = violations.poll()) {
      drained.add(next);
    }
    return drained;
  }

  @Override
  public final List<Violations.Violation> collectFinalViolations() {
    return nodes.values().stream()
        .filter(SessionNode::hasUnreportedExit)
        .map(node -> new Violations.Violation("node-stays-up", node.consumeExitReason()))
        .toList();
  }

  /** Ends the threads of blocked steps. */
  @Override
  public void close() {
    nodes.values().forEach(SessionNode::close);
    sessions.values().forEach(ClientSession::close);
  }
}

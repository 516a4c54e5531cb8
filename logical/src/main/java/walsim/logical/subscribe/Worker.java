package walsim.logical.subscribe;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import walsim.engine.Session;
import walsim.engine.catalog.Subscription;
import walsim.engine.error.SqlException;
import walsim.engine.runtime.Continuation;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.SharedLong;
import walsim.engine.runtime.SharedReference;
import walsim.engine.runtime.Suspension;
import walsim.engine.settings.SynchronousCommitLevel;
import walsim.primary.WriteStatements;

/** The session, publisher connection and stop flag of a replication worker thread. */
final class Worker {
  private final WorkerContext context;
  private final String name;
  private final String subscriptionName;
  private final SharedLong stopping;
  private final SharedLong ended;
  private final SharedReference<Session> session;
  private @Nullable PublisherConnection connection;

  Worker(WorkerContext context, String name, String subscriptionName) {
    NodeRuntime runtime = context.engine().runtime();
    this.context = context;
    this.name = name;
    this.subscriptionName = subscriptionName;
    this.stopping = runtime.createSharedLong(0);
    this.ended = runtime.createSharedLong(0);
    this.session = runtime.createSharedReference();
  }

  /**
   * Opens a session with synchronous_commit = off. This is safe because the worker confirms only
   * LSNs that it has flushed.
   */
  WriteStatements openSession() {
    Session opened = context.engine().connectWorker(name);
    opened.backend().setCommitLevel(SynchronousCommitLevel.OFF);
    session.set(opened);
    if (isStopping()) {
      opened.terminate();
    }
    return context.primary().createStatements(opened);
  }

  PublisherConnection connectToPublisher(Subscription subscription) {
    connection =
        new PublisherConnection(
            context.connector(), subscription.publisher(), requireNonNull(session.get()).backend());
    return connection;
  }

  /** Closes the connection and the session, which rolls back a partially applied transaction. */
  void disconnect() {
    if (connection != null) {
      connection.close();
    }
    connection = null;
    Session current = session.get();
    if (current != null) {
      current.close();
    }
  }

  void reportError(SqlException error) {
    if (!isStopping() && !error.isFatal()) {
      context.failureHandler().handleFailure(name, subscriptionName, error);
    }
  }

  /** Returns the retry delay, after which {@code next} runs. */
  Suspension retryAfterDelay(Continuation next) {
    return new Suspension(
        context.getRemoteActivityEvent(), this::isStopping, context.computeRetryDeadline(), next);
  }

  boolean isStopping() {
    return stopping.get() != 0;
  }

  /** Marks the worker as exited. Must be the last call on the worker's thread. */
  void markExited() {
    ended.set(1);
    context.getRemoteActivityEvent().signal();
  }

  boolean hasExited() {
    return ended.get() != 0;
  }

  /** Stops the worker and waits until it has exited. Must be called from another thread. */
  void stop() {
    stopping.set(1);
    Session current = session.get();
    if (current != null) {
      current.terminate();
    }
    context.getRemoteActivityEvent().signal();
    context.getRemoteActivityEvent().await(this::hasExited);
  }
}

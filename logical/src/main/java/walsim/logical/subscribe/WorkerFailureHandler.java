package walsim.logical.subscribe;

import walsim.engine.error.SqlException;

/** Observes the errors after which replication workers retry. */
@FunctionalInterface
public interface WorkerFailureHandler {
  /** Runs on the worker's thread. */
  void handleFailure(String workerName, String subscription, SqlException error);
}

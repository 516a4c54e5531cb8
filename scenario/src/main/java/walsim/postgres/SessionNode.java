package walsim.postgres;

import java.nio.file.Path;

/** What a scenario's session needs of a node in another process: PostgreSQL or a live walsim. */
public interface SessionNode {
  String name();

  /** The Unix socket on which the node accepts connections. */
  Path getSocketPath();

  boolean isRunning();

  /** Identifies the node's current set of processes; 0 while no step has it running. */
  int getIncarnation();

  /** Whether the node has exited by itself, and no step has reported that. */
  boolean hasUnreportedExit();

  /** Returns why the node is down, and exempts that exit from {@code node-stays-up}. */
  String consumeExitReason();

  /** Evaluates the SQL {@code condition}. Returns false if the node cannot be queried now. */
  boolean evaluateCondition(String condition);

  /** Sends SIGKILL to a backend, and waits until the node accepts connections again. */
  void killBackend(int pid);

  /** Returns the connection string with which this node subscribes to {@code publisher}. */
  String formatSubscriptionConnection(SessionNode publisher);

  /** Ends each step that waits for the node. */
  void close();
}

package walsim.scenario;

import java.util.List;
import java.util.stream.Collectors;
import walsim.engine.runtime.InjectionPoint;
import walsim.sql.Statement;

/** The operation of a step. {@code toString} returns the syntax of a scenario file. */
public sealed interface Action {
  /**
   * The session or node that executes the action, or an empty string. An {@code await} finds an
   * unfinished step by its subject.
   */
  default String subject() {
    return "";
  }

  /** Statements that a session sends one at a time, as psql does, up to the first error. */
  record Query(String subject, List<Statement> statements) implements Action {
    public String formatSql() {
      return statements.stream().map(Statement::text).collect(Collectors.joining("; "));
    }

    @Override
    public String toString() {
      return subject + ": " + formatSql();
    }
  }

  /** An administrator's command on one node. */
  enum NodeCommand {
    /** Takes a base backup of the node's upstream, and does not start the node. */
    BACKUP("backup"),
    /**
     * Starts the node, after initializing it or taking a base backup if it has no files. Finishes
     * when the node accepts connections. A standby's start also finishes when it has replayed all
     * that its upstream had flushed, or if its upstream is unreachable.
     */
    START("start"),
    /** Performs a fast shutdown. */
    STOP("stop"),
    /** Stops the node if it is running, and starts it. */
    RESTART("restart"),
    /** Terminates the node immediately, with no checkpoint. */
    CRASH("crash"),
    /** Crashes the node. A random subset of the sectors written since their last fsync survives. */
    TEAR("tear"),
    /**
     * Fails the next write that allocates disk space, which terminates the node. The disk has free
     * space again afterwards.
     */
    FILL_DISK("fill-disk"),
    /** Promotes a standby, and finishes when it accepts writes. */
    PROMOTE("promote"),
    PAUSE("pause"),
    RESUME("resume"),
    /** Disconnects a standby from its upstream until the next {@link #CONNECT}. */
    DISCONNECT("disconnect"),
    CONNECT("connect"),
    /** Stops the node if it is running, and starts it as a standby that has no upstream. */
    DETACH("detach"),
    /** Makes the node's attempts to archive a file fail until the next {@link #UNBLOCK_ARCHIVE}. */
    BLOCK_ARCHIVE("block-archive"),
    UNBLOCK_ARCHIVE("unblock-archive"),
    /**
     * Flushes the WAL of the node's primary or publishers, and waits until the node has replayed or
     * applied that WAL. A standby without an upstream replays all that is archived or due to be.
     */
    CATCH_UP("catch-up"),
    /** Makes a primary log and flush its locks and running transactions. */
    LOG_SNAPSHOT("log-snapshot");

    private final String label;

    NodeCommand(String label) {
      this.label = label;
    }

    /** The command's key in a scenario file. */
    public String label() {
      return label;
    }

    public boolean needsSimulatedDisk() {
      return this == TEAR || this == FILL_DISK;
    }

    /** {@code label} must be the label of a constant. */
    public static NodeCommand ofLabel(String label) {
      for (NodeCommand command : values()) {
        if (command.label.equals(label)) {
          return command;
        }
      }
      throw new IllegalArgumentException("unknown node command: " + label);
    }
  }

  record Admin(NodeCommand command, String node) implements Action {
    @Override
    public String subject() {
      return node;
    }

    @Override
    public String toString() {
      return command.label() + ": " + node;
    }
  }

  /**
   * Starts or restarts {@code subject}, which may be a former primary, as a standby of {@code
   * upstream}.
   */
  record Follow(String subject, String upstream) implements Action {
    @Override
    public String toString() {
      return "follow: {" + subject + ": " + upstream + "}";
    }
  }

  /** A command that copies a node's files. */
  sealed interface FileTransfer extends Action {}

  /**
   * Stops {@code subject} if it is running, rewinds it, and starts it as a standby of {@code
   * source}.
   */
  record Rewind(String subject, String source) implements FileTransfer {
    @Override
    public String toString() {
      return "rewind: {" + subject + ": " + source + "}";
    }
  }

  /** Takes a base backup of {@code subject}, and keeps it as {@code backup}. */
  record SaveBackup(String backup, String subject) implements FileTransfer {
    @Override
    public String toString() {
      return "backup: {" + backup + ": " + subject + "}";
    }
  }

  /** Stops {@code subject} if it is running, and replaces its files by {@code backup}. */
  record Restore(String subject, String backup) implements FileTransfer {
    @Override
    public String toString() {
      return "restore: {" + subject + ": " + backup + "}";
    }
  }

  /** Consumes the changes of {@code slot}. Empty {@code publications} selects all publications. */
  record Changes(String subject, String slot, List<String> publications) implements Action {
    @Override
    public String toString() {
      return "changes: " + slot;
    }
  }

  /**
   * Changes settings for the following starts of {@code node}.
   *
   * @param settings {@code name=value} pairs, whose values may be references to saved values
   */
  record Configure(String node, List<String> settings) implements Action {
    @Override
    public String toString() {
      return "configure: {" + node + ": {" + String.join(", ", settings).replace("=", ": ") + "}}";
    }
  }

  /**
   * Waits for a line with {@code text} in the log of {@code node}, or else requires that there is
   * none. Lines that earlier steps have matched do not count.
   */
  record ExpectLog(String node, String text, boolean isPresent) implements Action {
    /** The step's key in a scenario file. */
    public String getLabel() {
      return isPresent ? "expect-log" : "expect-no-log";
    }

    @Override
    public String toString() {
      return getLabel() + ": {" + node + ": " + text + "}";
    }
  }

  /**
   * Ends the backend of {@code session}, and waits until it has exited.
   *
   * @param isKill false for pg_terminate_backend; true for SIGKILL, after which the node ends all
   *     sessions and performs crash recovery
   */
  record EndBackend(String session, boolean isKill) implements Action {
    /** The step's key in a scenario file. */
    public String getLabel() {
      return isKill ? "kill" : "terminate";
    }

    /** The failure of this step if the session is not connected. */
    public Outcome.Failure createNoBackendFailure() {
      return Outcome.Failure.ofNode(session + " is not connected, so it has no backend");
    }

    @Override
    public String toString() {
      return getLabel() + ": " + session;
    }
  }

  /** Waits for the oldest unfinished step of a session or node. */
  record Await(String subject) implements Action {
    @Override
    public String toString() {
      return "await: " + subject;
    }
  }

  /** Keeps the duration as the scenario file spells it, for the transcript. */
  record Sleep(long durationNanos, String durationText) implements Action {
    @Override
    public String toString() {
      return "sleep: " + durationText;
    }
  }

  /**
   * Suspends {@code actor} at {@code point}.
   *
   * @param actor a session, or a node's process such as {@code standby/startup}
   * @param skipCount the number of times that {@code actor} passes {@code point} first
   */
  record SetBreakpoint(String actor, InjectionPoint point, int skipCount) implements Action {
    @Override
    public String toString() {
      return "hold: " + actor + " at " + point.label();
    }
  }

  /** Resumes {@code actor}, and removes a breakpoint that it has not reached. */
  record ClearBreakpoint(String actor) implements Action {
    @Override
    public String toString() {
      return "release: " + actor;
    }
  }

  /**
   * Ends all faults and transactions, and waits until every node has caught up.
   *
   * @param commitsPrepared true to commit prepared transactions, false to roll them back
   */
  record Converge(boolean commitsPrepared) implements Action {
    @Override
    public String toString() {
      return "converge: " + (commitsPrepared ? "commit" : "rollback");
    }
  }

  /** Step lists that run concurrently. No track contains a race, and no two share a session. */
  record Race(List<List<Step>> tracks) implements Action {
    @Override
    public String toString() {
      return "race";
    }
  }
}

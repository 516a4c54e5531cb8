package walsim.server.live;

import walsim.engine.runtime.Disk;
import walsim.server.Server;
import walsim.server.ServerListener;
import walsim.server.status.ServerStatus;

/**
 * Adds components to a {@link NodeProcess}: a {@link ServerListener}, files in base backups, and
 * keys in the status document. All methods run on the supervisor thread.
 *
 * @param <S> the record that the node reports as its status
 */
public interface NodeExtension<S> {
  /** Adds nothing, so the server has no listener. */
  NodeExtension<ServerStatus> NONE = status -> status;

  /** Returns a record whose JSON document has all keys of {@code status}. */
  S extendStatus(ServerStatus status);

  /**
   * Replaces the extension's files in a base backup or a rewind, after its end LSN has been read.
   */
  default void copyBackupFiles(Disk source, Disk target) {}

  /**
   * Adds to {@code target} what the extension's files in {@code source} have more. Called before a
   * segment is archived or restored, on the archiver or the startup thread.
   */
  default void copyArchivedFiles(Disk source, Disk target) {}

  /** Called once, before {@code server} runs. */
  default ServerListener createListener(Server server) {
    return ServerListener.NONE;
  }

  /** Called once: when a standby has been started, or when another node accepts writes. */
  default void start() {}

  /** Called about every 10 ms until shutdown begins, also before {@link #start}. */
  default void poll() {}

  /** Called after a clean shutdown, before the final status is saved. */
  default void saveState() {}

  /**
   * Whether the directory of a newly created node is kept after the node has failed.
   *
   * @param isStartComplete whether the node has accepted writes or is a consistent standby
   */
  default boolean shouldKeepNewNode(boolean isStartComplete) {
    return isStartComplete;
  }
}

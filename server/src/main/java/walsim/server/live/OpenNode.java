package walsim.server.live;

import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.Continuation;
import walsim.server.Server;
import walsim.wal.queue.QueueStore;

/**
 * A server whose files are open and locked.
 *
 * @param upstream null unless the node is a standby that streams WAL
 */
record OpenNode(
    Server server,
    @Nullable DirectoryWalStream upstream,
    QueueStore store,
    WalRetention retention,
    DirectoryLock lock) {
  OpenNode withUpstream(DirectoryWalStream stream) {
    return new OpenNode(server, stream, store, retention, lock);
  }

  /** Runs the server on the calling thread, and returns after a clean shutdown. */
  void runServer() {
    Continuation startup = () -> server.run(upstream);
    startup.runToCompletion();
  }

  /** Throws if the data directory or its WAL directory is no longer at its original path. */
  void requireDirectoryUnchanged() {
    lock.requireValid();
    store.getIdentity().requireUnchanged();
  }

  /** May be called only after the server has stopped. */
  void close() {
    if (upstream != null) {
      upstream.getUpstreamWal().close();
    }
    store.close();
    server.engine().disk().close();
    lock.close();
  }
}

package walsim.server.live;

import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.NodeRuntime;
import walsim.logical.protocol.Channel;
import walsim.logical.protocol.PublisherConnector;
import walsim.wal.FileIo;
import walsim.wal.InputException;

/**
 * Logical replication connections, each of which is a subdirectory of the publisher's data
 * directory. The subscriber creates it and locks a file in it, and the publisher accepts it by
 * locking a second file. The side that detects the exit of its peer deletes the subdirectory.
 */
final class DirectoryNetwork implements PublisherConnector {
  private static final String SUBSCRIBER_LOCK_FILE = "subscriber";
  private static final String PUBLISHER_LOCK_FILE = "publisher";
  private static final String REQUEST_PIPE = "requests";
  private static final String STREAM_PIPE = "stream";

  private final NodeRuntime runtime;
  private final NodeDirectory localDirectory;
  private final Set<Path> acceptedConnections = ConcurrentHashMap.newKeySet();

  /** The node that a subscriber was started with. */
  private @Nullable NodeDirectory defaultPublisher;

  /** The node that a standby follows. */
  private @Nullable NodeDirectory upstream;

  DirectoryNetwork(NodeRuntime runtime, NodeDirectory localDirectory) {
    this.runtime = runtime;
    this.localDirectory = localDirectory;
  }

  /** Must be called before the node starts. */
  void setDefaultPublisher(NodeDirectory publisher) {
    defaultPublisher = publisher;
  }

  /** Must be called before the node starts. */
  void setUpstream(@Nullable NodeDirectory directory) {
    upstream = directory;
  }

  @Override
  public ConditionVariable remoteActivityEvent() {
    return runtime.remoteActivityEvent();
  }

  /**
   * {@code name} is the absolute path of the publisher's data directory. On a node that was started
   * as a subscriber, any other name stands for the publisher that it follows.
   */
  @Override
  public Channel connect(String name) {
    if (name.startsWith("/")) {
      return connectToOtherNode(() -> new NodeDirectory(Path.of(name)));
    }
    if (defaultPublisher == null) {
      throw PublisherConnector.createUnreachableError("\"" + name + "\" is not an absolute path")
          .withHint("Name the publisher's data directory, as in CONNECTION 'host=/srv/primary'.");
    }
    return connectToDefaultPublisher(defaultPublisher);
  }

  @Override
  public Channel connectToUpstream() {
    NodeDirectory directory = upstream;
    if (directory == null) {
      throw PublisherConnector.createUnreachableError("this node follows no other");
    }
    return connectToOtherNode(() -> {
      NodeDirectory.requireSameSystem(
          directory.toString(),
          directory.readControlFile().systemId(),
          localDirectory.toString(),
          localDirectory.readControlFile().systemId());
      return directory;
    });
  }

  /** Reports every failure as a connection error, since a client can name any path. */
  private Channel connectToOtherNode(Supplier<NodeDirectory> resolver) {
    try {
      NodeDirectory remote = resolver.get();
      remote.requireNode();
      // Testing the lock of this node's own directory would release it.
      if (FileIo.call(() -> Files.isSameFile(getLockFile(remote), getLockFile(localDirectory)))) {
        throw new SqlException(SqlState.FEATURE_NOT_SUPPORTED, "a node cannot subscribe to itself");
      }
      requireAvailable(remote);
      return connectTo(remote);
    } catch (InputException | UncheckedIOException | InvalidPathException e) {
      throw PublisherConnector.createUnreachableError(String.valueOf(e.getMessage()));
    }
  }

  private static Path getLockFile(NodeDirectory directory) {
    return directory.path().resolve(NodeDirectory.LOCK_FILE);
  }

  /** Ends the node if {@code publisher} is running and has diverged from what it applied. */
  private Channel connectToDefaultPublisher(NodeDirectory publisher) {
    requireAvailable(publisher);
    try {
      localDirectory.requireSubscriberOf(publisher);
      new AppliedCommitFile(localDirectory, publisher).validatePublisher();
      return connectTo(publisher);
    } catch (InputException | UncheckedIOException e) {
      requireAvailable(publisher);
      throw e;
    }
  }

  private static void requireAvailable(NodeDirectory publisher) {
    if (!publisher.isRunning() || !publisher.isNode()) {
      throw PublisherConnector.createUnreachableError(publisher + " is not running");
    }
  }

  private Channel connectTo(NodeDirectory publisher) {
    Path connection = publisher.getConnectionDirectory().resolve(TemporaryFiles.createUniqueName());
    Path temporaryDirectory = TemporaryFiles.getTemporaryPath(connection);
    FileIo.createDirectory(publisher.getConnectionDirectory());
    FileIo.createDirectory(temporaryDirectory);
    FileChannel livenessLock =
        LivenessLock.createLockedFile(temporaryDirectory.resolve(SUBSCRIBER_LOCK_FILE));
    TemporaryFiles.moveAtomically(temporaryDirectory, connection);
    Path peerLockFile = connection.resolve(PUBLISHER_LOCK_FILE);
    return new PipeChannel(
        runtime,
        connection,
        STREAM_PIPE,
        REQUEST_PIPE,
        () ->
            Files.exists(peerLockFile)
                ? LivenessLock.isHeld(peerLockFile)
                : Files.exists(connection) && publisher.isRunning(),
        () -> {
          if (Files.exists(peerLockFile) && !LivenessLock.isHeld(peerLockFile)) {
            // Rename first, or the publisher could accept a partly deleted connection as a new one.
            TemporaryFiles.moveAtomically(connection, temporaryDirectory);
            FileIo.deleteTree(temporaryDirectory);
          }
          FileIo.run(livenessLock::close);
        });
  }

  /**
   * Passes each new connection to {@code connectionHandler}, and deletes those that both sides have
   * closed. Called only by the supervisor thread.
   */
  void acceptConnections(Consumer<Channel> connectionHandler) {
    for (Path connection : FileIo.listDirectory(localDirectory.getConnectionDirectory())) {
      if (TemporaryFiles.isTemporary(connection) || acceptedConnections.contains(connection)) {
        continue;
      }
      Path peerLockFile = connection.resolve(SUBSCRIBER_LOCK_FILE);
      if (!LivenessLock.isHeld(peerLockFile)) {
        FileIo.deleteTree(connection);
      } else if (!Files.exists(connection.resolve(PUBLISHER_LOCK_FILE))
          && Files.exists(peerLockFile)) {
        FileChannel livenessLock =
            LivenessLock.createLockedFile(connection.resolve(PUBLISHER_LOCK_FILE));
        acceptedConnections.add(connection);
        connectionHandler.accept(
            new PipeChannel(
                runtime,
                connection,
                REQUEST_PIPE,
                STREAM_PIPE,
                () -> LivenessLock.isHeld(peerLockFile),
                () -> {
                  FileIo.run(livenessLock::close);
                  acceptedConnections.remove(connection);
                }));
      }
    }
  }
}

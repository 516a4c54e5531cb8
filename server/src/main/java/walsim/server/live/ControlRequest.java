package walsim.server.live;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import walsim.engine.runtime.Backoff;
import walsim.engine.runtime.NodeRuntime;
import walsim.server.output.Json;
import walsim.server.status.ServerStatus;
import walsim.wal.FileIo;

/**
 * A request from another process to a running node. The sender creates an empty file {@code
 * requests/LABEL.UUID} in the node's directory. When the request is complete, the node replaces the
 * file by a response file that contains its status.
 */
public enum ControlRequest {
  STATUS("STATUS"),
  PROMOTE("PROMOTE"),
  /** Sent before a base backup. */
  CHECKPOINT("CHECKPOINT"),
  /** Makes a primary flush all of its WAL. */
  FLUSH("FLUSH"),
  /** Makes a primary log and flush its locks and running transactions. */
  LOG_SNAPSHOT("LOG-SNAPSHOT"),
  /** Applies the settings in postgresql.auto.conf, as pg_reload_conf does. */
  RELOAD("RELOAD");

  private static final String RESPONSE_SUFFIX = ".answer";
  private static final long POLL_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  private final String label;

  ControlRequest(String label) {
    this.label = label;
  }

  /** The prefix of the request's file name, which other versions of walsim also use. */
  public String label() {
    return label;
  }

  /**
   * Sends the request and waits for the response. Returns empty if the node is not running, or if
   * it stops or {@code deadlineNanos} passes first.
   */
  public Optional<ServerStatus> send(NodeDirectory node, NodeRuntime runtime, long deadlineNanos) {
    return send(node, runtime, deadlineNanos, ServerStatus::read);
  }

  /** Sends the request, and parses the response file with {@code responseReader}. */
  public <S> Optional<S> send(
      NodeDirectory node,
      NodeRuntime runtime,
      long deadlineNanos,
      Function<Path, S> responseReader) {
    Path request = createRequestPath(node);
    Path response = getResponsePath(request);
    var backoff = new Backoff(runtime);
    try {
      while (!Files.exists(response) && runtime.nanoTime() < deadlineNanos && node.isRunning()) {
        // A starting node may not have created or cleared the request directory yet.
        if (!Files.exists(request)
            && !Files.exists(response)
            && Files.isDirectory(node.getRequestDirectory())) {
          createRequestFile(request);
        }
        backoff.sleepIfIdle(false);
      }
      return Files.exists(response)
          ? Optional.of(responseReader.apply(response))
          : Optional.empty();
    } finally {
      FileIo.deleteTree(request);
      FileIo.deleteTree(response);
    }
  }

  /** Sends the request without waiting. The response file stays until the node's next start. */
  public void submit(NodeDirectory node) {
    createRequestFile(createRequestPath(node));
  }

  private Path createRequestPath(NodeDirectory node) {
    return node.getRequestDirectory().resolve(label + "." + TemporaryFiles.createUniqueName());
  }

  private static Path getResponsePath(Path request) {
    return request.resolveSibling(request.getFileName() + RESPONSE_SUFFIX);
  }

  private static void createRequestFile(Path request) {
    try {
      Files.createFile(request);
    } catch (IOException e) {
      if (!(e instanceof NoSuchFileException)) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Deletes the requests that were sent to an earlier process of {@code node}. */
  static void deleteStaleRequests(NodeDirectory node) {
    FileIo.createDirectory(node.getRequestDirectory());
    FileIo.listDirectory(node.getRequestDirectory()).forEach(FileIo::deleteTree);
  }

  /** Sleeps for at least one poll interval, until a request file exists or the deadline passes. */
  static void awaitRequest(NodeDirectory node, NodeRuntime runtime, long deadlineNanos) {
    do {
      runtime.sleep(POLL_INTERVAL_NANOS);
    } while (runtime.nanoTime() < deadlineNanos
        && FileIo.listDirectory(node.getRequestDirectory()).isEmpty());
  }

  /**
   * Passes each pending request to {@code handler}, and responds with {@code status} if it returns
   * true. The other requests stay pending for the next call.
   */
  static void processRequests(
      NodeDirectory node, Predicate<ControlRequest> handler, Supplier<?> status) {
    for (Path file : FileIo.listDirectory(node.getRequestDirectory())) {
      String[] parts = file.getFileName().toString().split("\\.", -1);
      for (ControlRequest request : values()) {
        if (parts.length == 2 && parts[0].equals(request.label) && handler.test(request)) {
          Path temporaryFile = TemporaryFiles.getTemporaryPath(file);
          FileIo.run(
              temporaryFile, () -> Files.writeString(temporaryFile, Json.format(status.get())));
          TemporaryFiles.moveAtomically(temporaryFile, getResponsePath(file));
          FileIo.deleteTree(file);
        }
      }
    }
  }
}

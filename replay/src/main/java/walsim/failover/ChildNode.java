package walsim.failover;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import walsim.check.node.NodeStatus;
import walsim.engine.runtime.Backoff;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.live.DirectoryDisk;
import walsim.engine.runtime.live.Processes;
import walsim.engine.settings.Configuration;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.server.live.ControlRequest;
import walsim.server.live.NodeDirectory;
import walsim.server.status.NodeRole;
import walsim.wal.FileIo;
import walsim.wal.InputException;

/** A node in a child JVM, which has this JVM's options and stops when this JVM exits. */
public final class ChildNode implements AutoCloseable {
  /** The system property that gives a child process the id of its parent process. */
  public static final String PARENT_PROPERTY = "walsim.parent";

  private static final long RESPONSE_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(120);

  /** The exit codes after SIGHUP, SIGINT or SIGTERM: 0 if the handler was already installed. */
  private static final Set<Integer> SIGNAL_EXIT_CODES = Set.of(0, 129, 130, 143);

  private final String name;
  private final NodeDirectory directory;
  private final NodeRuntime runtime;
  private final Path stdoutFile;
  private final Path stderrFile;
  private final Process process;

  ChildNode(
      String name,
      NodeRole role,
      NodeDirectory directory,
      List<String> arguments,
      Path scratchDirectory,
      NodeRuntime runtime) {
    this.name = name;
    this.directory = directory;
    this.runtime = runtime;
    this.stdoutFile = scratchDirectory.resolve(name + ".json");
    this.stderrFile = scratchDirectory.resolve(name + ".log");
    List<String> command = buildJavaCommand(scratchDirectory);
    command.addAll(List.of(role.label(), "--json", "--data", directory.toString()));
    command.addAll(arguments);
    this.process =
        FileIo.call(
            new ProcessBuilder(command)
                    .redirectOutput(stdoutFile.toFile())
                    .redirectError(stderrFile.toFile())
                ::start);
  }

  String name() {
    return name;
  }

  NodeDirectory directory() {
    return directory;
  }

  boolean isAlive() {
    return process.isAlive();
  }

  /** Makes {@code overrides} the only changes to the settings that the node was started with. */
  NodeStatus reload(Map<Setting, String> overrides) {
    try (Disk disk = new DirectoryDisk(directory.path(), false)) {
      Configuration file = Configuration.load(Settings.DEFAULTS, disk, directory.toString());
      overrides.forEach((setting, value) -> file.store(setting.label(), value));
      NodeStatus status = sendRequest(ControlRequest.RELOAD);
      disk.delete(Configuration.FILE_NAME);
      return status;
    }
  }

  /** Returns the modifiable command line of a child JVM, up to walsim's own arguments. */
  public static List<String> buildJavaCommand(Path scratchDirectory) {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.add("-D" + PARENT_PROPERTY + "=" + ProcessHandle.current().pid());
    command.add("-D" + ScratchDirectory.PROPERTY + "=" + scratchDirectory);
    String classPath = System.getProperty("java.class.path");
    command.addAll(
        classPath.contains(File.pathSeparator)
            ? List.of("-cp", classPath, "walsim.cli.Main")
            : List.of("-jar", classPath));
    return command;
  }

  /** Waits until the node has started and has completed {@code request}. */
  NodeStatus sendRequest(ControlRequest request) {
    long deadline = runtime.computeDeadline(RESPONSE_TIMEOUT_NANOS);
    for (var backoff = new Backoff(runtime);
        runtime.nanoTime() < deadline;
        backoff.sleepIfIdle(false)) {
      requireAlive();
      Optional<NodeStatus> response = request.send(directory, runtime, deadline, NodeStatus::read);
      if (response.isPresent()) {
        return response.get();
      }
    }
    throw new IllegalStateException(
        "the " + name + " did not respond to a " + request.label() + " request");
  }

  void requireAlive() {
    if (!process.isAlive()) {
      throw createExitError();
    }
  }

  /** Sends SIGKILL, and waits for the process to exit. */
  void kill() {
    Processes.awaitExit(process.destroyForcibly());
  }

  /** Sends SIGTERM, and returns the node's final status. */
  NodeStatus stop() {
    process.destroy();
    if (process.onExit().orTimeout(RESPONSE_TIMEOUT_NANOS, TimeUnit.NANOSECONDS).join().exitValue()
        > 1) {
      throw createExitError();
    }
    return NodeStatus.read(stdoutFile);
  }

  /** Returns the child's error message, in the exception type that maps to its exit code. */
  private RuntimeException createExitError() {
    if (SIGNAL_EXIT_CODES.contains(process.exitValue())) {
      return new InputException("a signal stopped the " + name + " before the failover was done");
    }
    List<String> lines = FileIo.readLines(stderrFile);
    if (process.exitValue() == 2 && !lines.isEmpty()) {
      return new InputException(
          lines.getLast().replaceFirst("^walsim: ", "the " + name + " stopped: "));
    }
    return new IllegalStateException(
        "the "
            + name
            + " exited with code "
            + process.exitValue()
            + ":\n"
            + String.join("\n", lines));
  }

  @Override
  public void close() {
    kill();
  }
}

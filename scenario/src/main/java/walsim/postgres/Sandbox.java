package walsim.postgres;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;

import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import walsim.engine.runtime.live.Processes;
import walsim.wal.FileIo;
import walsim.wal.InputException;

/**
 * A temporary directory of mode 0700 that contains servers and their Unix sockets. Closing it
 * terminates its processes and deletes it; so does a JVM exit by any signal but SIGKILL.
 */
public final class Sandbox implements AutoCloseable {
  public static final String SUPERUSER = "postgres";
  public static final List<String> INITDB_OPTIONS =
      List.of("-U", SUPERUSER, "--auth=trust", "--locale=C", "-EUTF8", "--no-sync");

  /** The next port number. It only names a socket file; no server listens on TCP. */
  private final AtomicInteger nextPort = new AtomicInteger(5432);

  private final Optional<UnprivilegedUser> serverUser = UnprivilegedUser.findIfRoot();
  private final Queue<PostgresProcess> servers = new ConcurrentLinkedQueue<>();
  private final List<Process> processes = new ArrayList<>();
  private final Thread shutdownHook = new Thread(this::close);
  private final Path binDirectory;
  private final Path directory;
  private boolean closed;

  public Sandbox(Path binDirectory) {
    requirePrograms(binDirectory);
    this.binDirectory = binDirectory.toAbsolutePath();
    // Register the hook before creating the directory. The hook blocks on this monitor, so a signal
    // between the two cannot leak the directory.
    synchronized (this) {
      Runtime.getRuntime().addShutdownHook(shutdownHook);
      this.directory = FileIo.call(() -> Files.createTempDirectory("walsim-pg")).toAbsolutePath();
      chownToServerUser(directory);
    }
  }

  public static void requirePrograms(Path binDirectory) {
    for (String program : List.of("initdb", "pg_ctl", "postgres")) {
      if (!Files.isExecutable(binDirectory.resolve(program))) {
        throw new InputException(
            binDirectory + " is not PostgreSQL's bin directory: it has no " + program);
      }
    }
  }

  public Path directory() {
    return directory;
  }

  /** Creates a stopped cluster with trust authentication in the data directory {@code name}. */
  public PostgresProcess initdb(String name, String... options) {
    var arguments = new ArrayList<>(List.of(options));
    arguments.addAll(List.of("-D", name));
    arguments.addAll(INITDB_OPTIONS);
    run("initdb", arguments.toArray());
    return createServer(name);
  }

  /** Returns a stopped server for the data directory {@code name} in this sandbox. */
  public PostgresProcess createServer(String name) {
    var server = new PostgresProcess(this, directory.resolve(name), nextPort.getAndIncrement());
    servers.add(server);
    return server;
  }

  /** Copies a file or directory to {@code to} in the sandbox, owned by the servers' user. */
  public void copy(Path from, Path to) {
    copy(from, to, _ -> true);
  }

  /** Skips the entries that {@code filter} rejects, and those that a running server deletes. */
  void copy(Path from, Path to, Predicate<Path> filter) {
    try {
      createFile(to, () -> Files.copy(from, to, COPY_ATTRIBUTES, NOFOLLOW_LINKS));
    } catch (UncheckedIOException e) {
      if (Files.exists(from, NOFOLLOW_LINKS) || !Files.exists(from.resolveSibling("."))) {
        throw e;
      }
    }
    if (Files.isDirectory(from, NOFOLLOW_LINKS)) {
      FileIo.listDirectory(from).stream()
          .filter(filter)
          .forEach(entry -> copy(entry, to.resolve(entry.getFileName()), filter));
    }
  }

  void writeFile(Path file, String text, OpenOption... options) {
    createFile(file, () -> Files.writeString(file, text, options));
  }

  /** Runs {@code creation} and gives {@code file} to the servers' user. Excludes {@link #close}. */
  synchronized void createFile(Path file, FileIo.Action creation) {
    requireOpen();
    FileIo.run(creation);
    chownToServerUser(file);
  }

  /** Whether shutdown hooks are running. The JVM reveals that only by refusing to remove one. */
  static boolean isJvmShuttingDown() {
    try {
      Runtime.getRuntime().removeShutdownHook(new Thread());
      return false;
    } catch (IllegalStateException _) {
      return true;
    }
  }

  private void requireOpen() {
    if (closed) {
      throw new InputException("the sandbox " + directory + " was closed and deleted");
    }
  }

  void chownToServerUser(Path file) {
    serverUser.ifPresent(owner -> owner.chownFile(file));
  }

  /** Builds the command for a PostgreSQL {@code program}, without the caller's PG* variables. */
  public ProcessBuilder buildCommand(String program, Object... arguments) {
    var commandLine =
        new ArrayList<>(serverUser.map(UnprivilegedUser::getCommandPrefix).orElse(List.of()));
    commandLine.add(binDirectory.resolve(program).toString());
    for (Object argument : arguments) {
      commandLine.add(argument.toString());
    }
    var builder = new ProcessBuilder(commandLine).directory(directory.toFile());
    Map<String, String> environment = builder.environment();
    environment.keySet().removeIf(name -> name.startsWith("PG"));
    environment.putAll(
        Map.of("PGHOST", directory.toString(), "PGUSER", SUPERUSER, "LC_ALL", "C", "TZ", "UTC"));
    environment.put("HOME", directory.toString());
    return builder;
  }

  /** Runs {@code program} until it exits, and returns its merged standard output and error. */
  public String run(String program, Object... arguments) {
    Process process = start(buildCommand(program, arguments).redirectErrorStream(true));
    FileIo.run(process.getOutputStream()::close);
    String output = String.join("\n", process.inputReader().lines().toList());
    if (Processes.awaitExit(process) != 0) {
      throw new InputException(
          binDirectory.resolve(program) + " failed: " + collapseWhitespace(output));
    }
    return output;
  }

  static String collapseWhitespace(String output) {
    return output.strip().replaceAll("\\s+", " ");
  }

  /** Starts a process that {@link #close} terminates. */
  public synchronized Process start(ProcessBuilder command) {
    requireOpen();
    Process process = FileIo.call(command::start);
    processes.removeIf(earlier -> !earlier.isAlive());
    processes.add(process);
    return process;
  }

  /** Sends SIGQUIT to the servers first, because SIGKILL would leak their shared memory. */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    servers.forEach(PostgresProcess::crash);
    closed = true;
    for (Process process : processes) {
      // The pid of a process that has ended may belong to another by now.
      List<ProcessHandle> children = process.isAlive() ? process.descendants().toList() : List.of();
      Processes.awaitExit(process.destroyForcibly());
      children.forEach(ProcessHandle::destroyForcibly);
    }
    FileIo.deleteTree(directory);
    try {
      Runtime.getRuntime().removeShutdownHook(shutdownHook);
    } catch (IllegalStateException _) {
      // The JVM is shutting down, and this may be the hook itself.
    }
  }
}

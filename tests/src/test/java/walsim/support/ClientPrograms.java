package walsim.support;

import java.nio.file.Path;
import java.util.stream.Stream;
import walsim.postgres.PostgresInstallation;

/** PostgreSQL's client programs, run as the test's own user on one server's socket. */
public record ClientPrograms(Path socketDirectory, int port) {
  /** For a walsim server that listens in {@code socketDirectory}. */
  public ClientPrograms(Path socketDirectory) {
    this(socketDirectory, 5432);
  }

  public ProcessBuilder buildCommand(String program, Object... arguments) {
    Path executable = PostgresInstallation.getBinDirectory().resolve(program);
    var builder =
        new ProcessBuilder(
            Stream.concat(
                    Stream.of(executable, "-h", socketDirectory, "-p", port, "-U", "postgres"),
                    Stream.of(arguments))
                .map(Object::toString)
                .toArray(String[]::new));
    builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
    builder.environment().put("LC_ALL", "C");
    builder.environment().put("PGDATABASE", "postgres");
    return builder;
  }

  /** Runs {@code commands} with psql, which prints only rows, up to the first error. */
  public CommandResult tryPsql(String... commands) {
    ProcessBuilder psql = buildCommand("psql", "-XqAt", "-v", "ON_ERROR_STOP=1");
    Stream.of(commands).forEach(command -> psql.command().add("--command=" + command));
    return ChildProcess.run(psql);
  }

  /** Returns the rows of {@link #tryPsql}, and fails the test at an error. */
  public String runPsql(String... commands) {
    return tryPsql(commands).assertSuccess().out().strip();
  }

  /** Returns pgbench's report, and fails the test unless it succeeds. */
  public String runPgbench(Object... arguments) {
    return ChildProcess.run(buildCommand("pgbench", arguments)).assertSuccess().out();
  }

  /** Waits until the server, which is {@code process}, accepts sessions. */
  public void awaitReady(ChildProcess process) {
    process.waitUntil(() -> tryPsql("select 1").exitCode() == 0);
  }
}

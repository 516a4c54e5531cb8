package walsim.postgres;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import walsim.support.ChildProcess;

/** Finds PostgreSQL 15: in {@code WALSIM_POSTGRES}, or else in the usual places and on the path. */
public final class PostgresInstallation {
  static final String MISSING =
      "PostgreSQL 15 was not found: install it, or set WALSIM_POSTGRES to its bin directory";

  private static final Optional<Path> BIN =
      listCandidateDirectories().map(Path::of).filter(PostgresInstallation::isComplete).findFirst();

  private PostgresInstallation() {}

  public static Path getBinDirectory() {
    return BIN.orElseThrow(() -> new IllegalStateException(MISSING));
  }

  /** The directory that {@code -Dwalsim.bin} names, of any version; by default that of 15. */
  public static Path getSelectedBinDirectory() {
    String selected = System.getProperty("walsim.bin");
    return selected == null ? getBinDirectory() : Path.of(selected);
  }

  /** Whether tests must run, and so fail if there is no server. */
  static boolean isExpected() {
    return BIN.isPresent() || isRequired();
  }

  static boolean areBackupToolsExpected() {
    return (BIN.isPresent() && isOnPath("pgbackrest") && isOnPath("barman")) || isRequired();
  }

  private static boolean isRequired() {
    return System.getenv("WALSIM_REQUIRE_POSTGRES") != null;
  }

  private static boolean isOnPath(String program) {
    return listPathDirectories()
        .anyMatch(directory -> Files.isExecutable(Path.of(directory, program)));
  }

  private static Stream<String> listPathDirectories() {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator));
  }

  private static Stream<String> listCandidateDirectories() {
    String named = System.getenv("WALSIM_POSTGRES");
    return named != null
        ? Stream.of(named)
        : Stream.concat(
            Stream.of(
                "/usr/lib/postgresql/15/bin",
                "/usr/pgsql-15/bin",
                "/opt/homebrew/opt/postgresql@15/bin"),
            listPathDirectories());
  }

  private static boolean isComplete(Path bin) {
    return Stream.of("postgres", "psql", "pgbench", "pg_waldump", "pg_basebackup")
            .allMatch(program -> Files.isExecutable(bin.resolve(program)))
        && ChildProcess.run(new ProcessBuilder(bin.resolve("postgres").toString(), "--version"))
            .out()
            .startsWith("postgres (PostgreSQL) 15.");
  }
}

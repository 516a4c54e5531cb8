package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.wal.FileIo;
import walsim.wal.InputException;

/**
 * Damages one file of a repository that a real tool wrote, and compares {@code verify} with a
 * restore by that tool. The properties {@code walsim.cases} and {@code walsim.seed} choose the
 * cases.
 */
@NeedsBackupTools
class DamagedBackupTest {
  private static final int CASE_COUNT = Integer.getInteger("walsim.cases", 3);
  private static final long FIRST_SEED = Long.getLong("walsim.seed", 0);
  private static final Sandbox SANDBOX = BackedUpCluster.SANDBOX;

  /** Reads every table, and checks every B-tree against its table. */
  private static final String INTEGRITY_QUERY =
      """
      select 'corrupted' from pg_class, verify_heapam(oid) where relkind in ('r', 't');
      select from pg_class, bt_index_parent_check(oid, true) where relkind = 'i';
      """;

  private final BackedUpCluster cluster = BackedUpCluster.get();

  /** A copy of a backup and its WAL, and the tool that restores it. */
  private record Repository(
      Path wal, Path base, List<Path> roots, Supplier<PostgresProcess> restore) {}

  /** Has the {@code failure} of the restore or of a query, or else the time of the last step. */
  private record RealRestore(String failure, Instant lastCommit) {}

  static LongStream listSeeds() {
    return LongStream.range(FIRST_SEED, FIRST_SEED + CASE_COUNT);
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void verifyAgreesWithARealRestore(long seed) throws IOException {
    var random = new SplittableRandom(seed);
    String name = "damaged-backup-" + seed;
    Repository repository = copyRepository((int) (seed % 4), name);
    List<Path> candidates = chooseFileGroup(repository, random);
    Path file = candidates.get(random.nextInt(candidates.size()));
    List<Path> others = candidates.stream().filter(other -> !other.equals(file)).toList();
    Path other = others.get(random.nextInt(others.size()));
    List<FileDamage> kinds = List.of(FileDamage.values());
    FileDamage kind = kinds.get(random.nextInt(kinds.size()));
    String damage = file + " " + kind.apply(file, other, random);

    CommandResult verify =
        InProcessWalsim.run(
            "verify", repository.wal, "--base", repository.base, "--heapallindexed", "--json");
    RealRestore real = restoreAndQuery(repository);

    System.out.printf(
        "seed %d: verify exit code %d, restore %s: %s%n",
        seed, verify.exitCode(), describeOutcome(real), damage);
    assertThat(findDisagreement(verify, real, List.of(file, other)))
        .as("%s%n%s%n%s", damage, verify, real)
        .isEmpty();
    try (Stream<Path> entries = Files.list(SANDBOX.directory())) {
      entries
          .filter(entry -> entry.toString().matches(".*/" + name + "(\\D.*)?"))
          .forEach(FileIo::deleteTree);
    }
  }

  @Test
  void comparisonReportsEachKindOfWrongVerdict() {
    CommandResult passed =
        InProcessWalsim.run("verify", cluster.baseBackups.resolve("tar"), "--json").assertSuccess();
    var failed = new CommandResult(1, passed.out(), "");

    assertThat(findDisagreement(passed, new RealRestore("FATAL", null), List.of())).isPresent();
    assertThat(findDisagreement(passed, new RealRestore(null, Instant.EPOCH), List.of()))
        .isPresent();
    assertThat(
            findDisagreement(
                failed,
                new RealRestore(null, parseTime(cluster.steps.getLast().commitTime())),
                List.of()))
        .isPresent();
  }

  private String describeOutcome(RealRestore real) {
    return real.failure != null ? "failed" : isComplete(real) ? "is complete" : "ended early";
  }

  private boolean isComplete(RealRestore real) {
    return parseTime(cluster.steps.getLast().commitTime()).equals(real.lastCommit);
  }

  private boolean lacksCommitUpTo(RealRestore real, Instant time) {
    return cluster.steps.stream()
        .map(step -> parseTime(step.commitTime()))
        .anyMatch(commit -> commit.isAfter(real.lastCommit) && !commit.isAfter(time));
  }

  private Optional<String> findDisagreement(
      CommandResult verify, RealRestore real, List<Path> damagedFiles) {
    if (verify.exitCode() > 2) {
      return Optional.of("verify had an internal error");
    }
    if (verify.exitCode() == 0 && real.failure != null) {
      return Optional.of("verify passed a backup that does not restore");
    }
    JsonDocument backup =
        verify.out().isEmpty()
            ? null
            : JsonDocument.parse(verify.out()).getObjects("backups").getFirst();
    if (backup != null
        && backup.has("restorableUntil")
        && real.lastCommit != null
        && lacksCommitUpTo(real, Instant.parse(backup.getString("restorableUntil")))) {
      return Optional.of("verify promised a commit that the restore lacks");
    }
    // Damage that recovery passes over must be attributed to the right file.
    String output = verify.out() + verify.err();
    boolean namesFile =
        damagedFiles.stream()
            .anyMatch(file ->
                output.contains(
                    file.getFileName().toString().replaceAll("^(\\p{XDigit}{24}).*", "$1")));
    return verify.exitCode() != 0 && isComplete(real) && !namesFile
        ? Optional.of("verify failed a backup that restores, and did not name the damaged file")
        : Optional.empty();
  }

  private Repository copyRepository(int tool, String name) {
    if (tool == 0) {
      PgBackRest copy = cluster.pgBackRest.copy(name + "-repository");
      Path incremental = copy.listBackups().get(2);
      var roots = new ArrayList<>(copy.listBackups().subList(0, 3));
      roots.add(copy.repository().resolve("archive"));
      roots.addAll(
          FileIo.listDirectory(incremental.getParent()).stream()
              .filter(Files::isRegularFile)
              .toList());
      return new Repository(
          copy.repository(),
          incremental,
          roots,
          () -> copy.restore(name, "--set=" + incremental.getFileName()));
    }
    if (tool == 3) {
      Barman copy = cluster.barman.copy(name + "-repository");
      Path backup = copy.listBackups().getFirst();
      return new Repository(
          copy.home(),
          backup,
          List.of(backup, backup.resolve("../../wals").normalize()),
          () -> copy.recover(backup, name));
    }
    Path archive = cluster.copyArchive(name + "-archive");
    Path base = cluster.copyBaseBackup(tool == 1 ? "plain" : "gzip", name + "-base");
    List<Path> roots =
        Stream.of(archive, base, Path.of(base + "-tablespaces")).filter(Files::exists).toList();
    return new Repository(
        archive,
        base,
        roots,
        () -> enableRecovery(tool == 1 ? name + "-base" : extractTarFiles(base, name), archive));
  }

  /** Follows PostgreSQL's manual, with the tablespace in a new location. */
  private String extractTarFiles(Path backup, String name) {
    Path data = SANDBOX.directory().resolve(name);
    Path tablespace = Path.of(data + "-tablespaces");
    String oid = cluster.getFile("ledger").split("/", -1)[1];
    Stream.of(data, tablespace).forEach(BackedUpCluster::createDirectories);
    SANDBOX.run("/usr/bin/env", "tar", "-xf", backup.resolve("base.tar.gz"), "-C", data);
    SANDBOX.run("/usr/bin/env", "tar", "-xf", backup.resolve(oid + ".tar.gz"), "-C", tablespace);
    SANDBOX.run("/usr/bin/env", "chmod", "700", data, tablespace);
    SANDBOX.writeFile(data.resolve("tablespace_map"), oid + " " + tablespace + "\n");
    return name;
  }

  private static PostgresProcess enableRecovery(String name, Path archive) {
    PostgresProcess server = SANDBOX.createServer(name);
    SANDBOX.writeFile(server.dataDirectory().resolve("recovery.signal"), "");
    return server.setParameter("restore_command", "cp '" + archive + "/%f' %p");
  }

  private RealRestore restoreAndQuery(Repository repository) {
    PostgresProcess server;
    try {
      server =
          repository
              .restore
              .get()
              .setParameter("archive_mode", "off")
              .setParameter("hot_standby", "off")
              .start();
    } catch (InputException | UncheckedIOException e) {
      return new RealRestore(e.getMessage(), null);
    }
    try {
      String digest =
          new PostgresClient(SANDBOX, server)
              .runSql(INTEGRITY_QUERY + BackedUpCluster.DIGEST_QUERY)
              .strip();
      return cluster.steps.stream()
          .filter(step -> step.digest().equals(digest))
          .map(step -> new RealRestore(null, parseTime(step.commitTime())))
          .findFirst()
          .orElse(new RealRestore("wrong rows: " + digest, null));
    } catch (InputException e) {
      return new RealRestore(e.getMessage(), null);
    } finally {
      server.crash();
    }
  }

  static Instant parseTime(String postgresTime) {
    return OffsetDateTime.parse(postgresTime.replace(' ', 'T')).toInstant();
  }

  /** Most files of a backup are catalogs, so groups of files have equal weight. */
  private static List<Path> chooseFileGroup(Repository repository, SplittableRandom random) {
    List<Path> files =
        repository.roots.stream()
            .flatMap(root -> BackedUpCluster.listFiles(root).stream())
            .toList();
    while (true) {
      String pattern =
          switch (random.nextInt(6)) {
            case 0, 1 -> ".*/\\p{XDigit}{24}(-.*)?";
            case 2 -> ".*/(16\\d{3}[^/]*|bundle/\\d+|base.tar.gz)";
            case 3 -> ".*/(backup_label|pg_control|backup.manifest|backup.info|archive.info)[^/]*";
            case 4 -> ".*/(PG_VERSION|pg_[a-z]+/[^/]*|pg_filenode.map)[^/]*";
            default -> ".*(?<!\\.conf)";
          };
      List<Path> group = files.stream().filter(file -> file.toString().matches(pattern)).toList();
      if (group.size() > 1) {
        return group;
      }
    }
  }
}

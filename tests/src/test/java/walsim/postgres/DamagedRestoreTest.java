package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.wal.FileIo;

/**
 * Damages one file of an intact backup and archive, and recovers the copy with walsim and with real
 * PostgreSQL. The properties {@code walsim.damage.cases} and {@code walsim.damage.seed} choose the
 * cases.
 */
@NeedsPostgres
class DamagedRestoreTest {
  private static final int CASE_COUNT = Integer.getInteger("walsim.damage.cases", 12);
  private static final long FIRST_SEED = Long.getLong("walsim.damage.seed", 1);

  @TempDir Path pages;

  static LongStream listSeeds() {
    return LongStream.range(FIRST_SEED, FIRST_SEED + CASE_COUNT);
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void exitCodeZeroImpliesThatPostgresRecoversToTheSamePages(long seed) throws IOException {
    var random = new SplittableRandom(seed);
    ArchivedCluster copy =
        (seed % 2 == 0 ? ArchivedCluster.getPlain() : ArchivedCluster.getChecksummed())
            .copy("damaged-" + seed);
    List<Path> candidates = chooseFileGroup(copy, random);
    int index = random.nextInt(candidates.size());
    Path file = candidates.get(index);
    Path other = candidates.get((index + random.nextInt(1, candidates.size())) % candidates.size());
    List<FileDamage> kinds = List.of(FileDamage.values());
    FileDamage kind = kinds.get(random.nextInt(kinds.size()));
    String damage = file + " " + kind.apply(file, other, random);

    Verdict verdict = compareRecoveries(copy, copy);

    System.out.printf(
        "seed %d: walsim exit code %d, PostgreSQL %s: %s%n",
        seed, verdict.walsim.exitCode(), verdict.postgresFailed ? "failed" : "recovered", damage);
    assertThat(verdict.violations).as(damage).isEmpty();
    copy.delete();
  }

  @Test
  void intactCopiesRecoverToTheSamePages() {
    for (ArchivedCluster intact :
        List.of(ArchivedCluster.getPlain(), ArchivedCluster.getChecksummed())) {
      FileIo.deleteTree(pages);
      ArchivedCluster copy = intact.copy("sound");

      Verdict verdict = compareRecoveries(copy, copy);

      verdict.walsim.assertSuccess();
      assertThat(verdict.violations).isEmpty();
      copy.delete();
    }
  }

  @Test
  void comparisonReportsDamageThatOnlyPostgresSaw() {
    ArchivedCluster intact = ArchivedCluster.getPlain();
    ArchivedCluster shortened = intact.copy("shortened");
    List<Path> segments =
        new SegmentDirectory(PostgresWorkload.SANDBOX, shortened.archive()).listFiles();
    segments.subList(segments.size() - 2, segments.size()).forEach(FileIo::deleteTree);
    ArchivedCluster unusable = intact.copy("unusable");
    FileIo.deleteTree(unusable.base().dataDirectory().resolve("PG_VERSION"));

    assertThat(compareRecoveries(intact, shortened).violations)
        .anyMatch(violation -> violation.startsWith(intact.tableFile()));
    FileIo.deleteTree(pages);
    assertThat(compareRecoveries(intact, unusable).violations)
        .singleElement()
        .asString()
        .startsWith("walsim succeeded, but PostgreSQL failed");
  }

  private record Verdict(CommandResult walsim, boolean postgresFailed, List<String> violations) {}

  /** PostgreSQL recovers {@code forPostgres} in place, after walsim has read {@code forWalsim}. */
  private Verdict compareRecoveries(ArchivedCluster forWalsim, ArchivedCluster forPostgres) {
    Path base = forWalsim.base().dataDirectory();
    CommandResult walsim =
        InProcessWalsim.run("replay", forWalsim.archive(), "--base", base, "--write-pages", pages);
    Path baseSnapshot = forWalsim.base().copy("snapshot").dataDirectory();
    Optional<String> failure = forPostgres.recoverOnPostgres();
    var violations = new ArrayList<String>();
    if (walsim.exitCode() == 0 && failure.isPresent()) {
      violations.add("walsim succeeded, but PostgreSQL failed:\n" + failure.get());
    } else if (walsim.exitCode() == 0) {
      RelationFiles recovered =
          RelationFiles.findIn(forPostgres.base().dataDirectory())
              .without(List.of(forPostgres.hashIndexFile()));
      violations.addAll(recovered.listDifferences(RelationFiles.findIn(baseSnapshot, pages)));
      violations.addAll(RelationFiles.findIn(pages).listDifferences(recovered));
    } else if (walsim.exitCode() != 2 || !FileIo.listDirectory(pages).isEmpty()) {
      violations.add("expected exit code 2 and no output, but got " + walsim);
    }
    FileIo.deleteTree(baseSnapshot);
    return new Verdict(walsim, failure.isPresent(), violations);
  }

  /** Most files of a backup are catalogs that recovery never reads, so groups have equal weight. */
  private static List<Path> chooseFileGroup(ArchivedCluster cluster, SplittableRandom random)
      throws IOException {
    Path base = cluster.base().dataDirectory();
    String pattern =
        switch (random.nextInt(8)) {
          case 0, 1 -> ".*-archive/\\p{XDigit}{24}";
          case 2 -> ".*-archive/.*";
          case 3, 4 -> ".*/base/5/16\\d{3}.*";
          case 5 -> ".*/(backup_label|pg_control|\\w+\\.history)";
          case 6 -> ".*/(PG_VERSION|backup_manifest|pg_[a-z]+/.*|global/pg_.*)";
          default -> ".*(?<!\\.conf)";
        };
    try (Stream<Path> baseFiles = Files.walk(base)) {
      return Stream.concat(baseFiles, FileIo.listDirectory(cluster.archive()).stream())
          .filter(file -> Files.isRegularFile(file) && file.toString().matches(pattern))
          .sorted()
          .toList();
    }
  }
}

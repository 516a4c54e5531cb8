package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.postgres.BackupMetadata.findInputError;
import static walsim.postgres.BackupMetadata.signIni;
import static walsim.postgres.BackupMetadata.signManifest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.wal.FileIo;

/** Mutates the metadata that the real tools wrote. */
@NeedsBackupTools
class BackupMetadataFuzzTest {
  private static final int MUTATION_COUNT = Integer.getInteger("walsim.mutations", 40);
  private static final Pattern TOKEN = Pattern.compile("\"[^\"\n]*\"|[\\w/]+|[^\\w\\s]");
  private static final List<String> REPLACEMENTS =
      List.of(
          "",
          "-1",
          "null",
          "true",
          "[]",
          "{}",
          "\"\"",
          "1e999",
          "9".repeat(30),
          "\"../x\"",
          "\"\\u0000\"",
          "=",
          "\n",
          "[".repeat(2000),
          "\u00e9",
          "\u00c3\u00a9");

  private final BackedUpCluster cluster = BackedUpCluster.get();

  @TempDir Path root;

  @Test
  void metadataOfEachToolGivesOnlyInputErrors() {
    BackupMetadata.copyAll(root).forEach(BackupMetadataFuzzTest::fuzzFile);
  }

  @Test
  void tarFileGivesOnlyInputErrors() throws IOException {
    Path backup = cluster.copyBaseBackup("tar", "fuzzed-tablespace");
    Path tablespace = FileIo.listDirectory(backup).getFirst();
    byte[] intact = Files.readAllBytes(tablespace);
    var random = new SplittableRandom(Long.getLong("walsim.seed", 0));
    for (int i = 0; i < MUTATION_COUNT; i++) {
      byte[] mutated =
          random.nextInt(4) == 0 ? Arrays.copyOf(intact, 1 + random.nextInt(4096)) : intact.clone();
      mutated[random.nextInt(Math.min(mutated.length, 3 * 512))] = (byte) random.nextInt();
      Files.write(tablespace, mutated);
      findInputError(backup);
    }
  }

  @Test
  void pathsThatLeaveTheBackupAreRefused() throws IOException {
    Path pgBackRest = cluster.pgBackRest.copy("escaping").listBackups().get(1);
    Path manifest = pgBackRest.resolve("backup.manifest");
    Files.delete(Path.of(manifest + ".copy"));
    String intact = Files.readString(manifest);
    Files.writeString(manifest, signIni(intact.replace("pg_data/PG_VERSION=", "pg_data/../../x=")));
    assertThat(findInputError(pgBackRest)).get().asString().contains("not inside a data directory");
    Files.writeString(manifest, signIni(intact.replace("\"reference\":\"", "\"reference\":\"../")));
    assertThat(findInputError(pgBackRest))
        .get()
        .asString()
        .contains("no valid value for \"reference\"");

    Path tar = cluster.copyBaseBackup("tar", "escaping-tar");
    Path list = tar.resolve("backup_manifest");
    Files.writeString(
        list, signManifest(Files.readString(list).replace("\"PG_VERSION\"", "\"../x\"")));
    assertThat(findInputError(tar)).get().asString().contains("not inside a data directory");
    Files.delete(list);
    try (var out = new TarArchiveOutputStream(Files.newOutputStream(tar.resolve("base.tar")))) {
      out.putArchiveEntry(new TarArchiveEntry("../x"));
      out.closeArchiveEntry();
    }
    assertThat(findInputError(tar)).get().asString().contains("not inside a data directory");
  }

  /** Most of a manifest is its list of files, so half of the mutations are near its ends. */
  private static void fuzzFile(BackupMetadata metadata) {
    String intact = metadata.readText();
    assertThat(metadata.signer().apply(intact)).isEqualTo(intact);
    assertThat(metadata.findInputErrorWith(intact)).isEmpty();
    List<MatchResult> tokens = TOKEN.matcher(intact).results().toList();
    var random = new SplittableRandom(Long.getLong("walsim.seed", 0));
    for (int i = 0; i < MUTATION_COUNT; i++) {
      int index = random.nextBoolean() ? random.nextInt(tokens.size()) : random.nextInt(-60, 300);
      MatchResult token = tokens.get(Math.floorMod(index, tokens.size()));
      String replacement = REPLACEMENTS.get(random.nextInt(REPLACEMENTS.size()));
      String rest = random.nextInt(10) == 0 ? "" : intact.substring(token.end());
      metadata.findInputErrorWith(intact.substring(0, token.start()) + replacement + rest);
    }
  }
}

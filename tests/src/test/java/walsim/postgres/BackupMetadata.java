package walsim.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static walsim.support.FuzzFiles.replaceFile;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;
import walsim.cluster.backup.Backup;
import walsim.cluster.backup.BackupFinder;
import walsim.cluster.backup.StoredBackup;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.PostgresVersion;

/**
 * A metadata file that a real backup tool wrote, in a copy of its backup.
 *
 * @param signer recomputes the file's checksum, so that a mutation reaches the code behind it
 */
public record BackupMetadata(Path file, Path backup, UnaryOperator<String> signer) {
  private static final Pattern CATALOG_ENTRY =
      Pattern.compile("(?m)^(pg_data/|\\{ \"Path\": \")(base/\\d+|global)/\\d.*\\n");

  /** Copies a backup of each tool, and lists the metadata files of the copies. */
  public static List<BackupMetadata> copyAll(Path scratch) {
    BackedUpCluster cluster = BackedUpCluster.get();
    List<Path> pgBackRestSets = cluster.pgBackRest.copy("fuzzed").listBackups();
    Path pgBackRest = pgBackRestSets.get(2);
    Path tar = cluster.copyBaseBackup("tar", "fuzzed-tar");
    Path plain = cluster.copyBaseBackup("plain", "fuzzed-plain");
    Path barman = cluster.barman.copy("fuzzed-barman").listBackups().getFirst();
    Path walg =
        FileIo.call(() -> WalgLayout.writeBackup(cluster.baseBackups.resolve("plain"), scratch));
    for (Path set : pgBackRestSets) {
      FileIo.deleteTree(set.resolve("backup.manifest.copy"));
      removeCatalogEntries(set.resolve("backup.manifest"), BackupMetadata::signIni);
    }
    for (Path backup : List.of(tar, plain)) {
      removeCatalogEntries(backup.resolve("backup_manifest"), BackupMetadata::signManifest);
    }
    FileIo.deleteTree(pgBackRest.resolveSibling("backup.info.copy"));
    UnaryOperator<String> unsigned = UnaryOperator.identity();
    return List.of(
        new BackupMetadata(
            pgBackRest.resolve("backup.manifest"), pgBackRest, BackupMetadata::signIni),
        new BackupMetadata(
            pgBackRest.resolveSibling("backup.info"), pgBackRest, BackupMetadata::signIni),
        new BackupMetadata(tar.resolve("backup_manifest"), tar, BackupMetadata::signManifest),
        new BackupMetadata(plain.resolve("backup_label"), plain, unsigned),
        new BackupMetadata(barman.resolve("backup.info"), barman, unsigned),
        new BackupMetadata(Path.of(walg + "_backup_stop_sentinel.json"), walg, unsigned),
        new BackupMetadata(walg.resolve("files_metadata.json"), walg, unsigned));
  }

  /**
   * Removes the system catalogs' files from a manifest. Their hundreds of similar lines would take
   * most of the mutations, and most of the time for each.
   */
  private static void removeCatalogEntries(Path manifest, UnaryOperator<String> signer) {
    String text = FileIo.call(() -> Files.readString(manifest, ISO_8859_1));
    replaceFile(
        manifest, signer.apply(CATALOG_ENTRY.matcher(text).replaceAll("")).getBytes(ISO_8859_1));
  }

  /** Returns the file's contents, with one character for each byte. */
  public String readText() {
    return FileIo.call(() -> Files.readString(file, ISO_8859_1));
  }

  /** Reads the backup with {@code text} in place of this file, and then restores the file. */
  public Optional<String> findInputErrorWith(String text) {
    String intact = readText();
    replaceFile(file, signer.apply(text).getBytes(ISO_8859_1));
    try {
      return findInputError(backup);
    } finally {
      replaceFile(file, intact.getBytes(ISO_8859_1));
    }
  }

  /** Reads a backup's metadata and one file. Any exception but {@link InputException} is a bug. */
  static Optional<String> findInputError(Path directory) {
    try {
      BackupFinder.listBackups(
          directory.getParent().equals(BackedUpCluster.SANDBOX.directory())
              ? directory
              : directory.getParent());
      StoredBackup stored = BackupFinder.requireBackup(directory);
      stored.readRecordedBounds();
      try (Backup backup = stored.open()) {
        backup.requireUsable(PostgresVersion.NATIVE);
        backup.readManifest();
        backup.readBounded(BackedUpCluster.get().getFile("ledger"), 1 << 24);
      }
      return Optional.empty();
    } catch (InputException e) {
      return Optional.of(e.getMessage());
    }
  }

  static String signManifest(String text) {
    int lastLine = text.lastIndexOf("\"Manifest-Checksum\"");
    return lastLine < 0
        ? text
        : text.substring(0, lastLine)
            + "\"Manifest-Checksum\": \""
            + DigestUtils.sha256Hex(text.substring(0, lastLine))
            + "\"}\n";
  }

  static String signIni(String text) {
    var sections = new StringJoiner(",", "{", "}");
    for (String section : text.split("\n\n", -1)) {
      List<String> lines = section.lines().toList();
      if (lines.size() > 1 && !section.contains("backrest-checksum")) {
        sections.add(
            lines.stream()
                .skip(1)
                .map(line -> "\"" + line.replaceFirst("=", "\":"))
                .collect(
                    Collectors.joining(
                        ",", lines.getFirst().replaceAll("[\\[\\]]", "\"") + ":{", "}")));
      }
    }
    return text.replaceFirst(
        "(?<=backrest-checksum=\")\\w+", DigestUtils.sha1Hex(sections.toString()));
  }
}

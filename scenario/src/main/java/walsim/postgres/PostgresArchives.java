package walsim.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import walsim.engine.settings.Setting;
import walsim.wal.FileIo;
import walsim.wal.WalLayout;

/**
 * Maps walsim's archive settings to shell commands of a real server. A server runs them in its data
 * directory, so they name the sandbox's files by relative paths that need no quoting.
 */
public final class PostgresArchives {
  /** The settings of walsim that a real server gets in another form. */
  public static final Set<String> MAPPED_SETTINGS =
      Set.of(
          Setting.ARCHIVE_TO.label(), Setting.RESTORE_FROM.label(), Setting.STANDBY_MODE.label());

  /** Succeeds for an equal file, and makes a new file appear atomically. */
  public static final String ARCHIVE_COMMAND =
      "test ! -f ../{node}.blocked && { cmp -s %p ../{archive}/%f || { test ! -f ../{archive}/%f"
          + " && cp %p ../{archive}/{node} && mv ../{archive}/{node} ../{archive}/%f; }; }";

  public static final String RESTORE_COMMAND = "test -f ../{archive}/%f && cp ../{archive}/%f %p";

  private final Sandbox sandbox;
  private final Path dataDirectory;
  private final WalLayout layout;

  PostgresArchives(Sandbox sandbox, Path dataDirectory, WalLayout layout) {
    this.sandbox = sandbox;
    this.dataDirectory = dataDirectory;
    this.layout = layout;
  }

  /** Replaces the {@link #MAPPED_SETTINGS} in {@code settings}, and creates their archives. */
  void mapSettings(Map<String, String> settings) {
    mapSetting(settings, Setting.ARCHIVE_TO, Setting.ARCHIVE_COMMAND, ARCHIVE_COMMAND);
    mapSetting(settings, Setting.RESTORE_FROM, Setting.RESTORE_COMMAND, RESTORE_COMMAND);
    settings.keySet().removeAll(MAPPED_SETTINGS);
    // PostgreSQL counts an empty target as a second one, if the file has it after another.
    settings
        .entrySet()
        .removeIf(
            entry -> entry.getKey().startsWith("recovery_target") && entry.getValue().isEmpty());
  }

  private void mapSetting(Map<String, String> settings, Setting from, Setting to, String command) {
    String name = settings.getOrDefault(from.label(), "");
    if (!name.isEmpty()) {
      Path directory = getDirectory(name);
      sandbox.createFile(directory, () -> Files.createDirectories(directory));
      settings.put(
          to.label(),
          formatCommand(
              command,
              String.valueOf(directory.getFileName()),
              String.valueOf(dataDirectory.getFileName())));
    }
  }

  /** Inserts the file names of the archive and the data directory, which are siblings. */
  public static String formatCommand(String command, String archiveName, String dataDirectoryName) {
    return command.replace("{archive}", archiveName).replace("{node}", dataDirectoryName);
  }

  private Path getDirectory(String archive) {
    return sandbox
        .directory()
        .resolve("archive-" + UUID.nameUUIDFromBytes(archive.getBytes(UTF_8)));
  }

  /** Lists the segments of {@code archive} in which the record at {@code lsn} can be. */
  Stream<String> listNextSegments(String archive, int timeline, long lsn) {
    long first = layout.getSegmentNumber(lsn);
    return Stream.of(first, first + 1)
        .map(segment -> layout.formatSegmentName(timeline, segment))
        .takeWhile(name -> Files.exists(getDirectory(archive).resolve(name)));
  }

  void setBlocked(boolean blocked) {
    if (blocked) {
      sandbox.writeFile(getBlockFile(), "");
    } else {
      FileIo.deleteTree(getBlockFile());
    }
  }

  private Path getBlockFile() {
    return dataDirectory.resolveSibling(dataDirectory.getFileName() + ".blocked");
  }

  /** Whether a file is ready to be archived, and archiving is not blocked. */
  boolean hasPendingFile() {
    return !Files.exists(getBlockFile())
        && FileIo.listDirectory(dataDirectory.resolve("pg_wal/archive_status")).stream()
            .anyMatch(file -> file.toString().endsWith(".ready"));
  }
}

package walsim.analysis.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.List;
import walsim.cluster.backup.Backup;
import walsim.wal.Bytes;
import walsim.wal.InputException;
import walsim.wal.PostgresVersion;
import walsim.wal.RedoRule;

/**
 * Refuses a data directory in which PostgreSQL could not start, although redo itself would not
 * notice. Configuration files and {@code pg_wal} may be elsewhere, and are not looked at.
 */
final class DataDirectoryValidator {
  /** The directories that every version requires at startup or at its first checkpoint. */
  private static final List<String> REQUIRED_DIRECTORIES =
      List.of(
          "base",
          "pg_commit_ts",
          "pg_logical/mappings",
          "pg_logical/snapshots",
          "pg_multixact/members",
          "pg_multixact/offsets",
          "pg_notify",
          "pg_replslot",
          "pg_subtrans",
          "pg_tblspc",
          "pg_twophase",
          "pg_xact");

  private static final int MAX_FILE_SIZE = 16 << 20;
  private static final int RELATION_MAP_MAGIC = 0x592717;
  private static final int ORIGIN_STATE_MAGIC = 0x1257DADE;
  private static final int SLOT_STATE_MAGIC = 0x1051CA1;
  private static final int SLOT_STATE_HEADER_SIZE = 8;

  /** The size of {@code pg_filenode.map} while it had four bytes of padding after its CRC. */
  private static final int PADDED_RELATION_MAP_SIZE = 512;

  private final Backup backup;
  private final PostgresVersion version;

  DataDirectoryValidator(Backup backup, PostgresVersion version) {
    this.backup = backup;
    this.version = version;
  }

  void requireStartupFiles() {
    String versionFile = "PG_VERSION";
    if (!new String(readRequiredFile(versionFile), UTF_8)
        .strip()
        .equals(Integer.toString(version.major()))) {
      throw createCorruptionError(backup.resolve(versionFile), "does not say " + version.major());
    }
    requireDirectories(REQUIRED_DIRECTORIES);
    if (version.hasRule(RedoRule.RESETS_STATISTICS_DIRECTORIES)) {
      requireDirectories(List.of("pg_stat", "pg_stat_tmp"));
    }
    if (backup.isFile("recovery.conf")) {
      throw new InputException(
          backup.resolve("recovery.conf") + " exists, and PostgreSQL refuses that: remove it");
    }
    String relationMap = "global/pg_filenode.map";
    byte[] mappings = readRequiredFile(relationMap);
    int crcOffset = mappings.length - (mappings.length == PADDED_RELATION_MAP_SIZE ? 8 : 4);
    requireCrc(relationMap, mappings, RELATION_MAP_MAGIC, 0, crcOffset, crcOffset);
    requireReplicationState();
  }

  private void requireDirectories(List<String> names) {
    for (String name : names) {
      if (!backup.isDirectory(name)) {
        throw createMissingFileError(name);
      }
    }
  }

  /** StartupReplicationOrigin and RestoreSlotFromDisk. */
  private void requireReplicationState() {
    String origins = "pg_logical/replorigin_checkpoint";
    if (backup.isFile(origins)) {
      byte[] state = readRequiredFile(origins);
      requireCrc(origins, state, ORIGIN_STATE_MAGIC, 0, state.length - 4, state.length - 4);
    }
    for (String slot : backup.list("pg_replslot")) {
      if (backup.isDirectory("pg_replslot/" + slot) && !slot.endsWith(".tmp")) {
        String file = "pg_replslot/" + slot + "/state";
        byte[] state = readRequiredFile(file);
        requireCrc(file, state, SLOT_STATE_MAGIC, SLOT_STATE_HEADER_SIZE, state.length, 4);
      }
    }
  }

  private byte[] readRequiredFile(String file) {
    if (!backup.isFile(file)) {
      throw createMissingFileError(file);
    }
    return backup.readBounded(file, MAX_FILE_SIZE);
  }

  /** The CRC at {@code crcOffset} covers the bytes from {@code start} up to {@code end}. */
  private void requireCrc(String file, byte[] bytes, int magic, int start, int end, int crcOffset) {
    if (bytes.length < 2 * Integer.BYTES
        || Bytes.getInt32(bytes, 0) != magic
        || Bytes.computeCrc(bytes, start, end - start) != Bytes.getInt32(bytes, crcOffset)) {
      throw createCorruptionError(backup.resolve(file), "has a wrong magic number or CRC");
    }
  }

  private InputException createMissingFileError(String path) {
    return new InputException(
        backup.resolve(path)
            + " is missing, and PostgreSQL cannot start without it: restore it from the backup");
  }

  static InputException createCorruptionError(Path file, String problem) {
    return new InputException(
        file + " " + problem + ", and PostgreSQL cannot start with it: restore it from the backup");
  }
}

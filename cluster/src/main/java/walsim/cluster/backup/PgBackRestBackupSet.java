package walsim.cluster.backup;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.UnsupportedBackupException;

/** A directory {@code backup/STANZA/LABEL} of a pgBackRest repository. */
record PgBackRestBackupSet(Path location) implements StoredBackup {
  static final String LABEL = "\\d{8}-\\d{6}F(?:_\\d{8}-\\d{6}[DI])?";

  private static final String INFO_FILE = "backup.info";
  private static final String MANIFEST_FILE = "backup.manifest";
  private static final String CURRENT_SECTION = "backup:current";
  private static final Pattern SEGMENT_NAME = Pattern.compile("[0-7]\\p{XDigit}{23}");

  /** Resolves a link such as {@code latest}, since references are relative to the stanza. */
  static Optional<StoredBackup> find(Path directory) {
    if (!PgBackRestIni.exists(directory.resolve(MANIFEST_FILE))) {
      return Optional.empty();
    }
    return Optional.of(
        new PgBackRestBackupSet(
            Files.isSymbolicLink(directory) ? FileIo.call(directory::toRealPath) : directory));
  }

  /** Whether {@code directory}, which is not a Barman backup, is {@code backup/STANZA}. */
  static boolean isStanza(Path directory) {
    return PgBackRestIni.exists(directory.resolve(INFO_FILE));
  }

  /** Lists the backups that pgBackRest has completed and not expired, present or not. */
  static List<StoredBackup> listStanza(Path directory) {
    PgBackRestIni info = PgBackRestIni.read(directory.resolve(INFO_FILE));
    var backups = new ArrayList<StoredBackup>();
    for (String label : info.listKeys(CURRENT_SECTION)) {
      if (!label.matches(LABEL)) {
        throw JsonFields.createDamageError(info.file(), "has an invalid backup label");
      }
      backups.add(new PgBackRestBackupSet(directory.resolve(label)));
    }
    return backups;
  }

  /** Throws {@link UnsupportedBackupException} if {@code file} is an encrypted archive.info. */
  static void requireUnencrypted(Path file) {
    try {
      PgBackRestIni.read(file);
    } catch (UnsupportedBackupException e) {
      throw e;
    } catch (InputException _) {
      // Reading the segments does not need this file.
    }
  }

  private Path getStanza() {
    return location.resolve("..").normalize();
  }

  @Override
  public String describeFormat() {
    String label = getName();
    return "pgBackRest "
        + (label.endsWith("D") ? "differential" : label.endsWith("I") ? "incremental" : "full");
  }

  @Override
  public Backup open() {
    Path manifest = location.resolve(MANIFEST_FILE);
    // During a backup, pgBackRest saves its progress to the copy alone.
    if (!Files.exists(manifest)
        && !listStanza(getStanza())
            .contains(new PgBackRestBackupSet(getStanza().resolve(getName())))) {
      throw new InputException(location + " is not a completed backup: use another one");
    }
    return new PgBackRestBackup(location, getStanza(), PgBackRestIni.read(manifest));
  }

  @Override
  public Optional<BackupBounds> readRecordedBounds() {
    if (!isStanza(getStanza())) {
      return Optional.empty();
    }
    PgBackRestIni info = PgBackRestIni.read(getStanza().resolve(INFO_FILE));
    JsonFields backup = info.getObject(CURRENT_SECTION, getName());
    if (!backup.has("backup-lsn-stop")) {
      return Optional.empty();
    }
    JsonFields cluster = info.getObject("db:history", Long.toString(backup.getCount("db-id")));
    return Optional.of(
        new BackupBounds(
            cluster.getBits("db-system-id"),
            backup.getLsn("backup-lsn-start"),
            backup.getLsn("backup-lsn-stop"),
            HexFormat.fromHexDigits(backup.getString("backup-archive-stop", SEGMENT_NAME), 0, 8)));
  }

  /**
   * {@code pgbackrest restore} needs the stanza's backup.info, and archive-get its archive.info.
   */
  @Override
  public void requireRestorableByTool() {
    PgBackRestIni info = PgBackRestIni.read(getStanza().resolve(INFO_FILE));
    if (!info.listKeys(CURRENT_SECTION).contains(getName())) {
      throw new InputException(
          info.file()
              + " does not list "
              + getName()
              + ", so pgBackRest cannot restore it: use another backup");
    }
    Path stanzaName = getStanza().toAbsolutePath().normalize().getFileName();
    Path archive = getStanza().resolve("../../archive/" + stanzaName).normalize();
    if (Files.isDirectory(archive)) {
      PgBackRestIni.read(archive.resolve("archive.info"));
    }
  }
}

package walsim.cluster.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.UnsupportedBackupException;
import walsim.wal.segment.SegmentFile;

/** A directory {@code SERVER/base/ID} of Barman, with {@code data} and one for each tablespace. */
record BarmanBackup(Path location, Path infoFile) implements StoredBackup {
  private static final Pattern SEGMENT_NAME = Pattern.compile("[0-7]\\p{XDigit}{23}");
  private static final Pattern SYSTEM_ID = Pattern.compile("\\d{1,19}");

  /** The OID in a Python tuple of a name, an OID and a location. */
  private static final Pattern TABLESPACE_OID = Pattern.compile("['\"], (\\d{1,10}), u?['\"]");

  /** Later versions of Barman keep the info file in {@code SERVER/meta}. */
  static Optional<BarmanBackup> find(Path directory) {
    Path inner = directory.resolve("backup.info");
    if (Files.exists(inner)) {
      return Files.isDirectory(directory.resolve("data")) || hasBarmanName(directory)
          ? Optional.of(new BarmanBackup(directory, inner))
          : Optional.empty();
    }
    if (!hasBarmanName(directory)) {
      return Optional.empty();
    }
    Path outer = directory.resolve("../../meta/" + getId(directory) + "-backup.info").normalize();
    if (Files.exists(outer)) {
      return Optional.of(new BarmanBackup(directory, outer));
    }
    // A backup that has lost its info file is damaged, and must be reported.
    return Files.isDirectory(directory.resolve("data"))
            && Files.isDirectory(directory.resolve("../../wals"))
        ? Optional.of(new BarmanBackup(directory, inner))
        : Optional.empty();
  }

  private static boolean hasBarmanName(Path directory) {
    return getId(directory).matches("\\d{8}T\\d{6}");
  }

  private static String getId(Path directory) {
    return String.valueOf(directory.toAbsolutePath().normalize().getFileName());
  }

  /** Whether Barman lists this backup as failed or in progress. A damaged file does not count. */
  boolean isUnfinished() {
    if (!Files.isRegularFile(infoFile)) {
      return false;
    }
    JsonFields info = readInfo();
    return info.has("status") && info.getString("status").matches("EMPTY|STARTED|FAILED|SYNCING");
  }

  /** Reads the lines {@code key=value}. Python's {@code None} is an absent value. */
  private JsonFields readInfo() {
    var values = new HashMap<String, String>();
    for (String line : new String(JsonFields.readBytes(infoFile), UTF_8).split("\n", -1)) {
      String[] keyAndValue = line.split("=", 2);
      if (keyAndValue.length == 2 && !keyAndValue[1].strip().equals("None")) {
        values.put(keyAndValue[0].strip(), keyAndValue[1].strip());
      }
    }
    return new JsonFields(values, infoFile);
  }

  @Override
  public String describeFormat() {
    return "Barman";
  }

  @Override
  public Backup open() {
    JsonFields info = readInfo();
    String status = info.getString("status");
    if (!status.equals("DONE") && !status.equals("WAITING_FOR_WALS")) {
      throw new InputException(
          infoFile + " has the status " + status + ", not DONE: use another backup");
    }
    for (String key : List.of("encryption", "parent_backup_id", "snapshots_info")) {
      if (info.has(key)) {
        throw new UnsupportedBackupException(
            location
                + switch (key) {
                  case "encryption" -> " is an encrypted backup";
                  case "parent_backup_id" -> " is a block-incremental backup";
                  default -> " is a snapshot backup";
                }
                + " of Barman, which walsim cannot read: run barman recover SERVER "
                + getName()
                + " DIR, and give --base DIR");
      }
    }
    Path data = location.resolve("data");
    if (info.has("compression") || BaseBackupDirectory.hasTarFile(data)) {
      return TarBackup.openBaseBackup(data);
    }
    var tablespaces = new TreeMap<String, Path>();
    Matcher oids =
        TABLESPACE_OID.matcher(info.has("tablespaces") ? info.getString("tablespaces") : "");
    while (oids.find()) {
      tablespaces.put(oids.group(1), location.resolve(oids.group(1)));
    }
    return new DirectoryBackup(data, tablespaces, infoFile);
  }

  /**
   * {@code barman recover} copies the WAL that {@code xlog.db} lists. The newest segment may be
   * unlisted, since Barman stores a file before it lists it.
   */
  @Override
  public void requireIndexedWal() {
    Path archive = location.resolve("../../wals").normalize();
    Path index = archive.resolve("xlog.db");
    if (!Files.isRegularFile(index)) {
      return;
    }
    String firstName = readInfo().getString("begin_wal", SEGMENT_NAME);
    Predicate<String> isNeeded =
        name -> SEGMENT_NAME.matcher(name).matches() && name.compareTo(firstName) >= 0;
    var storedNames = new TreeSet<String>();
    Set<String> listedNames = readListedSegments(index, isNeeded);
    for (Path directory : FileIo.listDirectory(archive)) {
      if (Files.isDirectory(directory) && !directory.endsWith("lost+found")) {
        // Later versions append the compression's suffix.
        FileIo.listDirectory(directory).stream()
            .map(SegmentFile::of)
            .filter(file -> file != null && file.kind() == SegmentFile.Kind.COMPLETE)
            .map(SegmentFile::name)
            .filter(isNeeded)
            .forEach(storedNames::add);
      }
    }
    for (String name : listedNames) {
      if (!storedNames.contains(name)) {
        throw new InputException(
            index
                + " lists segment "
                + name
                + ", which is missing, so barman recover fails: restore the segment, or run barman rebuild-xlogdb");
      }
    }
    storedNames.pollLast();
    // A second read has the segments that were archived since the first.
    storedNames.removeAll(readListedSegments(index, isNeeded));
    if (!storedNames.isEmpty()) {
      throw new InputException(
          index
              + " does not list segment "
              + storedNames.first()
              + ", so barman recover omits it: run barman rebuild-xlogdb");
    }
  }

  private static Set<String> readListedSegments(Path index, Predicate<String> filter) {
    return new String(JsonFields.readBytes(index), UTF_8)
        .lines()
        .map(line -> line.split("\\s", 2)[0])
        .filter(filter)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  @Override
  public Optional<BackupBounds> readRecordedBounds() {
    JsonFields info = readInfo();
    // With backup_method = postgres, end_xlog is only an upper bound of the consistent point.
    if (!info.getString("mode").startsWith("rsync")) {
      Path data = location.resolve("data");
      return new BaseBackupDirectory(data, info.has("compression")).readRecordedBounds();
    }
    return Optional.of(
        new BackupBounds(
            info.has("systemid")
                ? Long.parseUnsignedLong(info.getString("systemid", SYSTEM_ID))
                : 0,
            info.getLsn("begin_xlog"),
            info.getLsn("end_xlog"),
            HexFormat.fromHexDigits(info.getString("end_wal", SEGMENT_NAME), 0, 8)));
  }
}

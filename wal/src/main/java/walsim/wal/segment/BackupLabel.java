package walsim.wal.segment;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.UnsupportedBackupException;
import walsim.wal.WalLayout;

/** The {@code backup_label} file, which gives the start of a base backup (read_backup_label). */
public record BackupLabel(long startLsn, long checkpointLsn, int timeline, End end) {
  public static final String FILE = "backup_label";

  private static final String LSN = "(\\p{XDigit}{1,8}/\\p{XDigit}{1,8})";
  public static final int MAX_FILE_SIZE = 1 << 20;

  /** The point at which recovery reaches consistency. */
  public enum End {
    /** At the BACKUP_END record, for a backup of a primary. */
    END_RECORD,
    /** At the control file's minimum recovery point, for a backup of a standby or a rewind. */
    MIN_RECOVERY_POINT,
    /** Immediately, for the label that walsim's export writes. */
    NONE
  }

  /** Empty if {@code directory} has no label. The order of the lines is part of the format. */
  public static Optional<BackupLabel> read(Path directory) {
    Path file = directory.resolve(FILE);
    if (!Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
      return Optional.empty();
    }
    return Optional.of(parse(file, FileIo.readBounded(file, MAX_FILE_SIZE)));
  }

  /** Parses {@code bytes}, the contents of {@code file}. */
  public static BackupLabel parse(Path file, byte[] bytes) {
    String text = new String(bytes, ISO_8859_1);
    List<String> lines = List.of(text.split("\n", -1));
    if (lines.getFirst().endsWith("\r")) {
      throw new InputException(
          file + " has CRLF line ends, which PostgreSQL refuses: convert them to LF");
    }
    Matcher start =
        matchLine(
            file,
            lines,
            0,
            "START WAL LOCATION: ",
            LSN + " \\(file (\\p{XDigit}{8})\\p{XDigit}{16}\\)");
    Matcher checkpoint = matchLine(file, lines, 1, "CHECKPOINT LOCATION: ", LSN);
    String method =
        matchLine(file, lines, 2, "BACKUP METHOD: ", "(streamed|pg_start_backup|pg_rewind)")
            .group(1);
    String source = matchLine(file, lines, 3, "BACKUP FROM: ", "(primary|standby)").group(1);
    int timeline = HexFormat.fromHexDigits(start.group(2));
    for (int index = 4; index < lines.size(); index++) {
      if (lines.get(index).startsWith("START TIMELINE: ")) {
        matchLine(file, lines, index, "START TIMELINE: ", Integer.toUnsignedString(timeline));
      } else if (lines.get(index).startsWith("INCREMENTAL FROM LSN: ")) {
        throw new UnsupportedBackupException(
            file.getParent()
                + " is an incremental backup, not a data directory, as "
                + file
                + " says: reconstruct a full one with pg_combinebackup");
      }
    }
    End end =
        source.equals("standby")
            ? End.MIN_RECOVERY_POINT
            : method.equals("pg_rewind") ? End.NONE : End.END_RECORD;
    return new BackupLabel(
        Lsn.parse(start.group(1)), Lsn.parse(checkpoint.group(1)), timeline, end);
  }

  private static Matcher matchLine(
      Path file, List<String> lines, int index, String prefix, String valuePattern) {
    String line = index < lines.size() ? lines.get(index) : "";
    Matcher matcher = Pattern.compile(prefix + valuePattern).matcher(line);
    if (!matcher.matches()) {
      throw new InputException(
          file
              + ", line "
              + (index + 1)
              + ": expected \""
              + prefix
              + "\" and a valid value, but found \""
              + line.substring(0, Math.min(line.length(), 100))
              + "\"; restore the file as the backup wrote it");
    }
    return matcher;
  }

  /** Writes the label as pg_rewind does, since the target cluster is not a base backup. */
  void save(Path directory, WalLayout layout) {
    String text =
        "START WAL LOCATION: "
            + Lsn.format(startLsn)
            + " (file "
            + layout.formatSegmentName(timeline, layout.getSegmentNumber(startLsn))
            + ")\nCHECKPOINT LOCATION: "
            + Lsn.format(checkpointLsn)
            + "\nBACKUP METHOD: pg_rewind\nBACKUP FROM: primary\n";
    FileIo.run(() -> Files.writeString(directory.resolve(FILE), text));
  }
}

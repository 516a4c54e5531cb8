package walsim.check.clientlog;

import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import walsim.engine.runtime.Disk;

/**
 * The file names of the client log, which sort in entry order. A writer's first file is named by
 * its timeline and start LSN; each continuation file appends the LSN at which it was started.
 */
public final class ClientLogFiles {
  static final String DIRECTORY = "ledger";

  private static final int TIMELINE_DIGITS = 8;
  private static final int LSN_DIGITS = 16;
  private static final int WRITER_DIGITS = TIMELINE_DIGITS + LSN_DIGITS;
  private static final Pattern NAME_PATTERN = Pattern.compile("[0-9A-F]{24}(\\.[0-9A-F]{16})?");

  private ClientLogFiles() {}

  static String formatFirstName(int timeline, long lsn) {
    return String.format("%08X%016X", timeline, lsn);
  }

  static String formatContinuationName(String earlier, long lsn) {
    return String.format("%s.%016X", getWriterPrefix(earlier), lsn);
  }

  static String getWriterPrefix(String name) {
    return name.substring(0, WRITER_DIGITS);
  }

  /** Returns the LSN at which the writer of file {@code name} started. */
  static long parseWriterLsn(String name) {
    return HexFormat.fromHexDigitsToLong(name, TIMELINE_DIGITS, WRITER_DIGITS);
  }

  private static long parseFileLsn(String name) {
    return HexFormat.fromHexDigitsToLong(name, name.length() - LSN_DIGITS, name.length());
  }

  static String getPath(String name) {
    return DIRECTORY + "/" + name;
  }

  static List<String> listFiles(Disk disk) {
    return disk.list(DIRECTORY).stream().filter(NAME_PATTERN.asMatchPredicate()).toList();
  }

  /** Returns the file names from {@code first} on, in order. */
  static List<String> listFilesFrom(Disk disk, String first) {
    return listFiles(disk).stream().filter(name -> name.compareTo(first) >= 0).toList();
  }

  /**
   * Returns the last file that was started before {@code lsn}, or empty if that is the first file.
   */
  public static Optional<String> findLastBefore(Disk disk, long lsn) {
    return listFiles(disk).stream()
        .skip(1)
        .filter(name -> parseFileLsn(name) < lsn)
        .reduce((_, later) -> later);
  }
}

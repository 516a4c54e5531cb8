package walsim.wal.segment;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import walsim.wal.CompressedFiles;
import walsim.wal.FileSource;
import walsim.wal.WalLayout;

/**
 * A file that contains one segment, with any suffix that an archiver added.
 *
 * @param name the segment's 24 hexadecimal digits, in upper case
 */
public record SegmentFile(Path path, String name, Kind kind, FileSource source) {
  private static final int NAME_LENGTH = 24;
  private static final String PARTIAL_SUFFIX = ".partial";

  /**
   * The classification by file name suffix. Of two files for one segment, the kind declared first
   * is read.
   */
  public enum Kind {
    COMPLETE,
    /** Possibly a complete segment in an unsupported format. */
    UNKNOWN_SUFFIX,
    /** The file was still being written, so it may end at any byte. */
    PARTIAL
  }

  /** Returns null if {@code path} is not a segment file, such as an archiver's metadata file. */
  public static @Nullable SegmentFile of(Path path) {
    return of(path, FileSource.FILE_SYSTEM);
  }

  static @Nullable SegmentFile of(Path path, FileSource source) {
    String file = String.valueOf(path.getFileName());
    if (countLeadingHexDigits(file) != NAME_LENGTH || isSegmentMetadata(file)) {
      return null;
    }
    // pgBackRest adds a checksum, and pg_receivewal puts its .partial last.
    String suffix = file.substring(NAME_LENGTH);
    boolean known =
        suffix.isEmpty()
            || suffix.matches(
                "(\\.partial)?(-\\p{XDigit}{40})?" + CompressedFiles.SUFFIX + "(\\.partial)?");
    return new SegmentFile(
        path,
        file.substring(0, NAME_LENGTH).toUpperCase(Locale.ROOT),
        !known
            ? Kind.UNKNOWN_SUFFIX
            : suffix.contains(PARTIAL_SUFFIX) ? Kind.PARTIAL : Kind.COMPLETE,
        source);
  }

  /** A backup history file, an archive status file, or one of WAL-G's descriptions. */
  static boolean isSegmentMetadata(String file) {
    return file.length() > NAME_LENGTH
        && file.matches(
            "\\p{XDigit}{24}(\\.\\p{XDigit}{8}\\.backup.*|.*\\.(ready|done|json)|_(delta|part).*)");
  }

  private static int countLeadingHexDigits(String text) {
    int count = 0;
    while (count < text.length() && HexFormat.isHexDigit(text.charAt(count))) {
      count++;
    }
    return count;
  }

  public int parseTimeline() {
    return HexFormat.fromHexDigits(name, 0, 8);
  }

  boolean isPartial() {
    return kind == Kind.PARTIAL;
  }

  /**
   * Returns the completed file if pg_receivewal has renamed this file since the listing, and
   * otherwise this file.
   */
  SegmentFile resolveRename() {
    if (!isPartial() || Files.exists(path)) {
      return this;
    }
    Path completed =
        path.resolveSibling(String.valueOf(path.getFileName()).replace(PARTIAL_SUFFIX, ""));
    return Files.exists(completed) ? new SegmentFile(completed, name, Kind.COMPLETE, source) : this;
  }

  long getStartLsn(WalLayout layout) {
    return (HexFormat.fromHexDigitsToLong(name, 8, 16) << 32)
        + layout.getSegmentStartLsn(HexFormat.fromHexDigitsToLong(name, 16, NAME_LENGTH));
  }

  /** Reads the first page header. Bytes past the end of the file are zero. */
  ByteBuffer readFirstHeader() {
    ByteBuffer header = ByteBuffer.allocate(WalLayout.LONG_HEADER).order(ByteOrder.LITTLE_ENDIAN);
    try (var contents = new SegmentContents(this)) {
      contents.read(header, 0);
    }
    return header.clear();
  }
}

package walsim.wal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import walsim.wal.TimelineHistory.Ancestor;

/** PostgreSQL's timeline history files, such as {@code 00000002.history}. */
public final class HistoryFiles {
  private static final String SUFFIX = ".history";
  private static final int MAX_FILE_SIZE = 1 << 20;

  private HistoryFiles() {}

  /** Writes a history file for a timeline and for each ancestor that has a parent. */
  public static void save(TimelineHistory history, Path directory) {
    for (TimelineFork fork : history.listForks()) {
      FileIo.replaceFile(
          directory.resolve(formatFileName(fork.timeline())),
          encode(history.truncateToTimeline(fork.timeline())));
    }
  }

  /** Returns the contents of the file of {@code history}. */
  public static byte[] encode(TimelineHistory history) {
    var text = new StringBuilder();
    for (TimelineFork fork : history.listForks()) {
      text.append(fork.parent())
          .append('\t')
          .append(Lsn.format(fork.lsn()))
          .append("\tno recovery target specified\n");
    }
    return text.toString().getBytes(UTF_8);
  }

  public static String formatFileName(int timeline) {
    return String.format("%08X", timeline) + SUFFIX;
  }

  /** Reads the history file with the highest timeline in {@code files}; empty if there is none. */
  public static Optional<TimelineHistory> readLatestHistory(List<Path> files) {
    Path latest = null;
    for (Path file : files) {
      if (parseTimelineId(file) > (latest == null ? 0 : parseTimelineId(latest))) {
        latest = file;
      }
    }
    return latest == null ? Optional.empty() : Optional.of(read(latest, FileSource.FILE_SYSTEM));
  }

  /** Returns the timeline in the name of a history file, or 0 for any other file. */
  public static int parseTimelineId(Path file) {
    String name = String.valueOf(file.getFileName());
    return name.contains(SUFFIX)
            && name.matches("[0-7]\\p{XDigit}{7}\\.history" + CompressedFiles.SUFFIX)
        ? HexFormat.fromHexDigits(name, 0, 8)
        : 0;
  }

  private static List<String> readLines(Path file, FileSource source) {
    try (InputStream in = source.open(file)) {
      byte[] bytes = in.readNBytes(MAX_FILE_SIZE + 1);
      if (bytes.length > MAX_FILE_SIZE) {
        throw new InputException(file + " is longer than a history file's limit of 1 MB");
      }
      return FileIo.decodeLines(bytes);
    } catch (IOException e) {
      throw new InputException(file + " cannot be read: " + e.getMessage(), e);
    }
  }

  /** Reads a file for which {@link #parseTimelineId} gives a timeline (readTimeLineHistory). */
  public static TimelineHistory read(Path file, FileSource source) {
    int timeline = parseTimelineId(file);
    Pattern entry = Pattern.compile("(\\d{1,9})\\s+(\\p{XDigit}{1,8}/\\p{XDigit}{1,8})(\\s.*)?");
    var ancestors = new ArrayList<Ancestor>();
    List<String> lines = readLines(file, source);
    int last = 0;
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i).strip();
      if (line.isEmpty() || line.startsWith("#")) {
        continue;
      }
      Matcher fields = entry.matcher(line);
      int parent = fields.matches() ? Integer.parseInt(fields.group(1)) : 0;
      if (parent <= last || parent >= timeline) {
        throw new InputException(
            file
                + ", line "
                + (i + 1)
                + ": expected an earlier timeline, in ascending order, and the LSN where it ends"
                + describeRemedy(timeline));
      }
      addAncestor(ancestors, new Ancestor(parent, Lsn.parse(fields.group(2))));
      last = parent;
    }
    if (timeline > 1 && ancestors.isEmpty()) {
      throw new InputException(
          file
              + " is empty: it should contain the switch point of its timeline"
              + describeRemedy(timeline));
    }
    return new TimelineHistory(timeline, List.copyOf(ancestors));
  }

  /**
   * A recovery that follows one timeline and stops before its start writes an entry with a lower
   * LSN than those before it. The new timeline then forks off the ancestor that has that LSN, and
   * the timelines in between have no WAL in this history (tliOfPointInHistory).
   */
  private static void addAncestor(List<Ancestor> ancestors, Ancestor entry) {
    int timeline = entry.timeline();
    while (!ancestors.isEmpty() && ancestors.getLast().endLsn() > entry.endLsn()) {
      timeline = ancestors.removeLast().timeline();
    }
    ancestors.add(new Ancestor(timeline, entry.endLsn()));
  }

  private static String describeRemedy(int timeline) {
    return "; restore the file, or give an earlier timeline such as --timeline "
        + Math.max(1, timeline - 1);
  }
}

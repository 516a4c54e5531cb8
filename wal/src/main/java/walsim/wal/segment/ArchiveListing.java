package walsim.wal.segment;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import walsim.wal.FileSource;
import walsim.wal.HistoryFiles;
import walsim.wal.InputException;
import walsim.wal.TimelineHistory;

/** Classifies the entries of a WAL directory as segments, history files or ignored files. */
final class ArchiveListing {
  private static final int COMPARISON_BUFFER_SIZE = 256 << 10;

  /** The metadata files that PostgreSQL, Barman and walsim's export store with segments. */
  private static final Set<String> METADATA_NAMES =
      Set.of("archive_status", "summaries", "lost+found", "xlog.db", "backup_label");

  private final NavigableMap<String, SegmentFile> segments = new TreeMap<>();
  private final Map<String, List<SegmentFile>> duplicates = new HashMap<>();
  private final NavigableMap<Integer, List<Path>> historyFiles = new TreeMap<>();
  private final NavigableSet<Integer> segmentTimelines = new TreeSet<>();
  private final List<Path> ignoredFiles = new ArrayList<>();

  private final FileSource source;

  ArchiveListing(List<Path> entries, FileSource source) {
    this.source = source;
    var segmentDirectories = new HashSet<Path>();
    var otherEntries = new ArrayList<Path>();
    for (Path path : entries) {
      SegmentFile segment = SegmentFile.of(path, source);
      String name = String.valueOf(path.getFileName());
      if (segment != null) {
        add(segment);
        segmentDirectories.add(path.getParent());
      } else if (HistoryFiles.parseTimelineId(path) > 0) {
        historyFiles
            .computeIfAbsent(HistoryFiles.parseTimelineId(path), _ -> new ArrayList<>())
            .add(path);
      } else if (!METADATA_NAMES.contains(name) && !SegmentFile.isSegmentMetadata(name)) {
        otherEntries.add(path);
      }
    }
    // Other directories of a backup repository contain no WAL, so their files are not reported.
    for (Path path : otherEntries) {
      if (segmentDirectories.contains(path.getParent())) {
        ignoredFiles.add(path);
      }
    }
    Collections.sort(ignoredFiles);
  }

  private void add(SegmentFile file) {
    segmentTimelines.add(file.parseTimeline());
    SegmentFile other = segments.putIfAbsent(file.name(), file);
    if (other == null) {
      return;
    }
    boolean preferred = file.kind().compareTo(other.kind()) < 0;
    SegmentFile unused = preferred ? other : file;
    segments.put(file.name(), preferred ? file : other);
    if (unused.kind() == SegmentFile.Kind.COMPLETE) {
      duplicates.computeIfAbsent(file.name(), _ -> new ArrayList<>()).add(unused);
    } else {
      ignoredFiles.add(unused.path());
    }
  }

  FileSource source() {
    return source;
  }

  /** Whether the segments are in a server's own directory, and not in an archive. */
  boolean isServerDirectory() {
    Path file = segments.firstEntry().getValue().path();
    Path directory = requireNonNull(file.toAbsolutePath().getParent());
    return directory.endsWith("pg_wal") || Files.isDirectory(directory.resolve("archive_status"));
  }

  /** One file for each segment name, in the order of timeline and then LSN. */
  NavigableMap<String, SegmentFile> segments() {
    return segments;
  }

  NavigableSet<Integer> segmentTimelines() {
    return segmentTimelines;
  }

  NavigableSet<Integer> historyTimelines() {
    return historyFiles.navigableKeySet();
  }

  /** The unread entries in segment directories, excluding an archiver's known metadata. */
  List<Path> ignoredFiles() {
    return ignoredFiles;
  }

  /**
   * Returns the path of the history file of {@code timeline}, or its expected name if it is
   * missing.
   */
  String describeHistoryFile(int timeline) {
    List<Path> files = historyFiles.get(timeline);
    return files == null ? HistoryFiles.formatFileName(timeline) : files.getFirst().toString();
  }

  /** Reads the history file of {@code timeline}. All copies must be equal. */
  Optional<TimelineHistory> readHistory(int timeline) {
    TimelineHistory history = null;
    for (Path file : historyFiles.getOrDefault(timeline, List.of())) {
      TimelineHistory copy = HistoryFiles.read(file, source);
      if (history != null && !history.equals(copy)) {
        throw new InputException(
            describeHistoryFile(timeline)
                + " and "
                + file
                + " differ, and both claim to be the history of timeline "
                + timeline
                + ": remove the one that does not belong to this WAL");
      }
      history = copy;
    }
    return Optional.ofNullable(history);
  }

  /**
   * Throws {@link InputException} if two complete copies of a segment differ, since either may be
   * the valid one.
   */
  void requireEqualCopies(SegmentFile file, int segmentSize) {
    for (SegmentFile duplicate : duplicates.getOrDefault(file.name(), List.of())) {
      try (var first = new SegmentContents(file);
          var second = new SegmentContents(duplicate)) {
        ByteBuffer firstBytes = ByteBuffer.allocate(COMPARISON_BUFFER_SIZE);
        ByteBuffer secondBytes = ByteBuffer.allocate(COMPARISON_BUFFER_SIZE);
        for (int offset = 0; offset < segmentSize; offset += COMPARISON_BUFFER_SIZE) {
          first.read(firstBytes.clear(), offset);
          second.read(secondBytes.clear(), offset);
          int mismatch = firstBytes.flip().mismatch(secondBytes.flip());
          if (mismatch >= 0) {
            throw new InputException(
                file.path()
                    + " and "
                    + duplicate.path()
                    + " differ at byte "
                    + (offset + mismatch)
                    + ", and both claim to be segment "
                    + file.name()
                    + ": remove one, or name the directory of one server's WAL");
          }
        }
      }
    }
  }
}

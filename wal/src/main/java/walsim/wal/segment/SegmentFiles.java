package walsim.wal.segment;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import walsim.wal.FileSource;
import walsim.wal.IncompleteWalException;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.PostgresVersion;
import walsim.wal.ReadableWal;
import walsim.wal.TimelineFork;
import walsim.wal.TimelineHistory;
import walsim.wal.WalLayout;
import walsim.wal.WalSource;

/** WAL in segment files. For each segment, it selects the file on the history of one timeline. */
public final class SegmentFiles implements ReadableWal {
  /** The timeline argument that selects the latest timeline. */
  public static final int LATEST_TIMELINE = 0;

  private final String name;
  private final ArchiveListing listing;
  private final boolean ownsSource;
  private final PostgresVersion version;
  private final long systemId;
  private final WalLayout layout;
  private final TimelineHistory history;
  private final NavigableMap<Long, SegmentFile> segments = new TreeMap<>();

  /**
   * Uses the segments and history files in {@code files}, which must include at least one segment.
   */
  public SegmentFiles(String name, List<Path> files, int timeline) {
    this(name, files, FileSource.FILE_SYSTEM, timeline);
  }

  /** Reads {@code files} from {@code source}, which {@link #close} closes. */
  public SegmentFiles(String name, List<Path> files, FileSource source, int timeline) {
    this(name, new ArchiveListing(files, source), timeline);
  }

  private SegmentFiles(String name, ArchiveListing listing, int timeline) {
    this(name, listing, new TimelineSelector(name, listing).selectHistory(timeline), true);
  }

  private SegmentFiles(
      String name, ArchiveListing listing, TimelineHistory history, boolean ownsSource) {
    this.name = name;
    this.ownsSource = ownsSource;
    this.listing = listing;
    this.history = history;
    SegmentFile first = listing.segments().firstEntry().getValue();
    ByteBuffer header = first.readFirstHeader();
    version = detectVersion(first, header);
    PageHeader.LongHeaderFields identity = PageHeader.LongHeaderFields.read(header, 0);
    systemId = identity.systemId();
    layout = new WalLayout(identity.segmentSize());
    for (SegmentFile file : listing.segments().values()) {
      // Names sort by timeline, so a segment that contains a switch point comes from the newer
      // timeline.
      if (file.getStartLsn(layout) < history.getEndLsn(file.parseTimeline())) {
        segments.put(layout.getSegmentNumber(file.getStartLsn(layout)), file);
      }
    }
    if (segments.isEmpty()) {
      throw new InputException(
          name + " holds no segment of timeline " + history.timeline() + " or its ancestors");
    }
  }

  private SegmentFiles(SegmentFiles whole, Map<Long, SegmentFile> selectedSegments) {
    this.name = whole.name;
    this.ownsSource = false;
    this.listing = whole.listing;
    this.history = whole.history;
    this.version = whole.version;
    this.systemId = whole.systemId;
    this.layout = whole.layout;
    segments.putAll(selectedSegments);
  }

  private static PostgresVersion detectVersion(SegmentFile file, ByteBuffer header) {
    int magic = PageHeader.read(header, 0).magic();
    PageHeader.LongHeaderFields identity = PageHeader.LongHeaderFields.read(header, 0);
    int size = identity.segmentSize();
    PostgresVersion version =
        PageHeader.isMagic(magic) ? PostgresVersion.ofPageMagic(magic, file.path()) : null;
    if (version == null || Integer.bitCount(size) != 1 || size < 1 << 20) {
      String message = file.path() + " does not begin with the header of a PostgreSQL WAL segment";
      // An archiver or pg_receivewal creates its first file before it writes the header.
      throw size == 0 ? new IncompleteWalException(message) : new InputException(message);
    }
    if (identity.pageSize() != WalLayout.PAGE_SIZE) {
      throw new InputException(
          file.path()
              + " has pages of "
              + identity.pageSize()
              + " bytes, and walsim reads those of 8192");
    }
    return version;
  }

  /** The system identifier in a segment's first header; empty if it does not begin with one. */
  public static Optional<Long> readSystemId(SegmentFile file) {
    ByteBuffer header = file.readFirstHeader();
    return PageHeader.isMagic(PageHeader.read(header, 0).magic())
        ? Optional.of(PageHeader.LongHeaderFields.read(header, 0).systemId())
        : Optional.empty();
  }

  /**
   * The segments that one restore can read.
   *
   * @param wal those segments; closing it is not needed
   * @param endLsn the start of the first segment that is missing or partial
   * @param nextLsn the start of the next complete segment; {@link Lsn#NONE} if there is none
   * @param partialFile the {@code .partial} file at {@code endLsn}, if there is one
   */
  public record ContiguousRange(
      ReadableWal wal, long endLsn, long nextLsn, @Nullable Path partialFile) {}

  /**
   * Returns the complete segments from that of {@code lsn} up to the first gap; empty if the
   * segment of {@code lsn} is not complete.
   */
  public Optional<ContiguousRange> findContiguousRange(long lsn) {
    long first = layout.getSegmentNumber(lsn);
    long end = first;
    long next = Lsn.NONE;
    for (Map.Entry<Long, SegmentFile> segment : segments.tailMap(first, true).entrySet()) {
      if (segment.getValue().isPartial()) {
        continue;
      }
      if (segment.getKey() != end) {
        next = layout.getSegmentStartLsn(segment.getKey());
        break;
      }
      end++;
    }
    if (end == first) {
      return Optional.empty();
    }
    var range = new SegmentFiles(this, segments.headMap(end, false));
    SegmentFile partial = segments.get(end);
    return Optional.of(
        new ContiguousRange(
            range, layout.getSegmentStartLsn(end), next, partial == null ? null : partial.path()));
  }

  NavigableMap<Long, SegmentFile> segments() {
    return segments;
  }

  /**
   * Returns the first switch point, in or after the segment of {@code lsn}, whose segment is
   * missing on the new timeline; {@link Lsn#MAX} if there is none.
   */
  long findMissingForkLsn(long lsn) {
    for (TimelineHistory.Ancestor ancestor : history.ancestors()) {
      long segment = layout.getSegmentNumber(ancestor.endLsn());
      SegmentFile file = segment < layout.getSegmentNumber(lsn) ? null : segments.get(segment);
      if (file != null && file.parseTimeline() <= ancestor.timeline()) {
        return ancestor.endLsn();
      }
    }
    return Lsn.MAX;
  }

  /** The history file that reads follow, for messages. */
  String describeHistoryFile() {
    return listing.describeHistoryFile(history.timeline());
  }

  /** Returns the name of the file that should contain the end of {@code segment}. */
  String getExpectedName(long segment) {
    return layout.formatSegmentName(
        history.getTimelineAt(layout.getSegmentStartLsn(segment + 1) - 1), segment);
  }

  /**
   * Whether {@code file} may be a recycled segment whose header has the address {@code headerLsn}.
   * Outside {@code pg_wal}, that address must precede every listed segment.
   */
  boolean mayBeRecycled(long headerLsn) {
    return layout.getSegmentNumber(headerLsn) < segments.firstKey() || isServerDirectory();
  }

  /** Whether the segments are in an archive, and not in the pg_wal of a server or a backup. */
  public boolean isArchive() {
    return listing.source().equals(FileSource.FILE_SYSTEM) && !isServerDirectory();
  }

  boolean isServerDirectory() {
    return listing.isServerDirectory();
  }

  /**
   * Throws {@link InputException} for a wrong length, a partial file before the last, or copies
   * that differ.
   */
  void requireIntact(SegmentContents contents) {
    SegmentFile file = contents.file().resolveRename();
    boolean last = file.name().equals(segments.lastEntry().getValue().name());
    if (file.isPartial() && !last) {
      throw new InputException(
          file.path()
              + " is partial, but later segments follow it: restore the complete segment, or"
              + " remove .partial from its name if it is complete");
    }
    try {
      contents.requireLength(layout.segmentSize());
    } catch (IncompleteWalException e) {
      throw last ? e : new InputException(String.valueOf(e.getMessage()), e);
    }
    listing.requireEqualCopies(file, layout.segmentSize());
  }

  @Override
  public long findGapLsn(long lsn) {
    long expected = layout.getSegmentNumber(lsn);
    for (long segment : segments.tailMap(expected, true).keySet()) {
      if (segment != expected) {
        return layout.getSegmentStartLsn(expected);
      }
      expected++;
    }
    return Lsn.MAX;
  }

  @Override
  public void requireIntactFileAt(long lsn) {
    SegmentFile file = segments.get(layout.getSegmentNumber(lsn));
    if (file != null) {
      try (var contents = new SegmentContents(file)) {
        requireIntact(contents);
      }
    }
  }

  @Override
  public List<TimelineFork> listForks() {
    return new TimelineSelector(name, listing).listForks(history);
  }

  @Override
  public List<Path> listIgnoredFiles() {
    return listing.ignoredFiles();
  }

  @Override
  public Optional<ReadableWal> openAncestor(int timeline) {
    String forkSegment =
        layout.formatSegmentName(timeline, layout.getSegmentNumber(history.getEndLsn(timeline)));
    String next = listing.segments().ceilingKey(forkSegment);
    return next != null && next.regionMatches(0, forkSegment, 0, 8)
        ? Optional.of(new SegmentFiles(name, listing, history.truncateToTimeline(timeline), false))
        : Optional.empty();
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public PostgresVersion version() {
    return version;
  }

  @Override
  public long systemId() {
    return systemId;
  }

  @Override
  public WalLayout layout() {
    return layout;
  }

  @Override
  public TimelineHistory history() {
    return history;
  }

  @Override
  public long estimateEndLsn() {
    return layout.getSegmentStartLsn(segments.lastKey() + 1);
  }

  @Override
  public WalSource read(long lsn) {
    long first = layout.getSegmentStartLsn(segments.firstKey());
    if (lsn != Lsn.NONE && lsn < first) {
      throw new InputException(
          name
              + " begins at "
              + Lsn.format(first)
              + " and lacks segment "
              + getExpectedName(layout.getSegmentNumber(lsn))
              + ", which holds "
              + Lsn.format(lsn));
    }
    return new ReadAhead(new SegmentReader(this, Math.max(lsn, first)));
  }

  @Override
  public void close() {
    if (ownsSource) {
      listing.source().close();
    }
  }
}

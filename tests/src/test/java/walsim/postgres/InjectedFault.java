package walsim.postgres;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.zip.CRC32C;
import walsim.analysis.replay.WalOpener;
import walsim.wal.BlockRef;
import walsim.wal.Bytes;
import walsim.wal.FileIo;
import walsim.wal.ForkNumber;
import walsim.wal.ReadableWal;
import walsim.wal.RecordHeader;
import walsim.wal.RecordType;
import walsim.wal.WalLayout;
import walsim.wal.WalRecord;
import walsim.wal.segment.SegmentFiles;

/**
 * A record that adds a tuple to one heap page, and whose xid can be falsified in a copy of the WAL.
 */
record InjectedFault(long lsn, String segment, String relation, int block) {
  private static final int XID = 4;

  /**
   * Finds the first suitable record. A record with the image of a fuller page would span two WAL
   * pages.
   */
  static InjectedFault findFirst(SegmentDirectory segments) {
    var found = new ArrayList<InjectedFault>();
    try (ReadableWal wal =
        WalOpener.open(List.of(segments.directory()), SegmentFiles.LATEST_TIMELINE)) {
      wal.scan(
          0,
          record -> {
            if (isSuitable(record)) {
              found.add(createAt(wal, record.lsn(), record.getBlock(0)));
            }
            return found.isEmpty();
          });
    }
    return found.get(0);
  }

  /**
   * The last change to a page that {@code surviving} has, so that the wrong xid is there at the
   * end.
   */
  static InjectedFault findLastSurviving(SegmentDirectory segments, RelationFiles surviving) {
    var candidates = new LinkedHashMap<String, InjectedFault>();
    try (ReadableWal wal =
        WalOpener.open(List.of(segments.directory()), SegmentFiles.LATEST_TIMELINE)) {
      wal.scan(
          0,
          record -> {
            for (BlockRef block : record.listBlocks()) {
              String page = block.locator() + " " + block.blockNumber();
              candidates.remove(page);
              if (isSuitable(record)) {
                candidates.put(page, createAt(wal, record.lsn(), block));
              }
            }
            return true;
          });
    }
    return candidates.values().stream()
        .filter(fault -> fault.survivesIn(surviving))
        .reduce((_, later) -> later)
        .orElseThrow();
  }

  private static boolean isSuitable(WalRecord record) {
    return (record.type() == RecordType.HEAP_INSERT || record.type() == RecordType.HEAP_HOT_UPDATE)
        && !record.getBlock(0).appliesImage()
        && WalLayout.getOffsetInPage(record.lsn()) + record.length() <= WalLayout.PAGE_SIZE;
  }

  private static InjectedFault createAt(ReadableWal wal, long lsn, BlockRef block) {
    WalLayout geometry = wal.layout();
    int timeline =
        wal.history()
            .getTimelineAt(geometry.getSegmentStartLsn(geometry.getSegmentNumber(lsn) + 1) - 1);
    return new InjectedFault(
        lsn,
        geometry.formatSegmentName(timeline, geometry.getSegmentNumber(lsn)),
        block.locator().getPath(ForkNumber.MAIN),
        block.blockNumber());
  }

  private boolean survivesIn(RelationFiles relations) {
    Path file = relations.files().get(relation);
    return file != null && file.toFile().length() > (long) block * WalLayout.PAGE_SIZE;
  }

  /** A copy in which the record has the xid before its own, and a checksum to match. */
  SegmentDirectory injectInto(SegmentDirectory original, String name) {
    SegmentDirectory copy = original.copy(name);
    Path file = copy.directory().resolve(segment);
    byte[] bytes = FileIo.call(() -> Files.readAllBytes(file));
    int at = WalLayout.DEFAULT.getOffsetInSegment(lsn);
    Bytes.putInt32(bytes, at + XID, Bytes.getInt32(bytes, at + XID) - 1);
    RecordHeader.setPreviousLsnAndCrc(
        bytes, at, RecordHeader.getPreviousLsn(bytes, at), new CRC32C());
    FileIo.run(() -> Files.write(file, bytes));
    return copy;
  }

  /** How {@link RelationFiles} begins its line about the page. */
  String describePage() {
    return relation + " block " + block + " ";
  }
}

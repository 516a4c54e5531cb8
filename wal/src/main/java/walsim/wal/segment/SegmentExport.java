package walsim.wal.segment;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import walsim.wal.FileIo;
import walsim.wal.HistoryFiles;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.OwnerOnlyMode;
import walsim.wal.ReadableWal;
import walsim.wal.RecordType;
import walsim.wal.TimelineHistory;
import walsim.wal.WalLayout;

/**
 * Exports WAL that begins at a segment boundary as PostgreSQL segment files, history files and a
 * {@code backup_label}.
 */
public final class SegmentExport {
  /** The start LSN of the first exported record, the end LSN of the last, and the segment count. */
  public record Result(long startLsn, long endLsn, int segments) {}

  private SegmentExport() {}

  /** Validates all WAL before it writes, so that corrupted WAL leaves no partial output. */
  public static Result write(ReadableWal wal, Path directory, long systemId) {
    FileIo.requireEmptyDirectory(directory);
    long endLsn = wal.verify(Lsn.NONE);
    long startLsn = findInitialCheckpoint(wal);
    FileIo.run(() -> Files.createDirectories(directory));
    var files = new ArrayList<Path>();
    var encoder =
        new SegmentEncoder(
            wal,
            systemId,
            (timeline, segment, contents) -> {
              files.add(directory.resolve(wal.layout().formatSegmentName(timeline, segment)));
              FileIo.run(() ->
                  Files.write(Files.createFile(files.getLast(), OwnerOnlyMode.FILE), contents));
            });
    wal.scan(
        Lsn.NONE,
        record -> {
          encoder.appendRecord(record);
          return record.endLsn() < endLsn;
        });
    encoder.emitSegment();
    TimelineHistory history = wal.history();
    HistoryFiles.save(history, directory);
    new BackupLabel(startLsn, startLsn, history.getTimelineAt(startLsn), BackupLabel.End.NONE)
        .save(directory, wal.layout());
    return new Result(startLsn, endLsn, files.size());
  }

  /** Returns the file contents of {@code segment}, all of which {@code wal} must contain. */
  public static byte[] encodeSegment(ReadableWal wal, long segment) {
    long startLsn = wal.layout().getSegmentStartLsn(segment);
    long endLsn = wal.layout().getSegmentStartLsn(segment + 1);
    int timeline = wal.history().getTimelineAt(endLsn - 1);
    var result = new ArrayList<byte[]>(1);
    var encoder =
        new SegmentEncoder(
            wal,
            wal.systemId(),
            (emittedTimeline, emittedSegment, contents) -> {
              if (emittedTimeline == timeline && emittedSegment == segment) {
                result.add(contents.clone());
              }
            });
    // The segment can begin with the rest of an earlier record.
    long firstRecordLsn = wal.layout().getRecordStartLsn(startLsn);
    long fromLsn =
        wal.readFirstRecord(
                startLsn,
                record -> record.lsn() == firstRecordLsn ? startLsn : record.previousLsn())
            .orElseGet(wal::readStartLsn);
    wal.scan(
        fromLsn,
        record -> {
          encoder.appendRecord(record);
          return record.endLsn() < endLsn;
        });
    if (result.isEmpty()) {
      throw new InputException(wal.name() + " ends before " + Lsn.format(endLsn));
    }
    return result.getFirst();
  }

  private static long findInitialCheckpoint(ReadableWal wal) {
    record First(long lsn, RecordType type) {}
    First first =
        wal.readFirstRecord(Lsn.NONE, record -> new First(record.lsn(), record.type()))
            .orElseThrow(() -> new InputException(wal.name() + " holds no record to export"));
    if (first.type != RecordType.CHECKPOINT_SHUTDOWN
        || wal.layout().getOffsetInSegment(first.lsn) != WalLayout.LONG_HEADER) {
      throw new InputException(
          wal.name() + " lacks its initial WAL: it begins at " + Lsn.format(first.lsn));
    }
    return first.lsn;
  }
}

package walsim.postgres;

import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import walsim.wal.FileIo;
import walsim.wal.HistoryFiles;
import walsim.wal.Lsn;
import walsim.wal.WalLayout;

/** The timelines in a real server's {@code pg_wal}. Only a stopped server's may be changed. */
record PostgresWalDirectory(Path path, WalLayout layout) {
  /** Returns the highest timeline that has a history file, or 1. */
  int readLatestTimeline() {
    return FileIo.listDirectory(path).stream()
        .mapToInt(HistoryFiles::parseTimelineId)
        .reduce(1, Math::max);
  }

  /** Returns where the latest history leaves {@code timeline}, or {@link Lsn#NONE}. */
  long readForkLsn(int timeline) {
    return HistoryFiles.readLatestHistory(FileIo.listDirectory(path))
        .filter(history -> history.timeline() > timeline)
        .map(history -> history.getEndLsn(timeline))
        .orElse(Lsn.NONE);
  }

  void deleteHistoryFilesAfter(int timeline) {
    FileIo.listDirectory(path).stream()
        .filter(file -> HistoryFiles.parseTimelineId(file) > timeline)
        .forEach(FileIo::deleteTree);
  }

  /** Zeroes the segments of {@code timeline} from {@code endLsn} on. */
  void truncateTimeline(int timeline, long endLsn) {
    for (long lsn = endLsn; ; lsn = layout.getSegmentStartLsn(layout.getSegmentNumber(lsn) + 1)) {
      Path segment = path.resolve(layout.formatSegmentName(timeline, layout.getSegmentNumber(lsn)));
      if (!Files.exists(segment)) {
        return;
      }
      int length = layout.getOffsetInSegment(lsn);
      FileIo.run(() -> {
        try (var file = new RandomAccessFile(segment.toFile(), "rw")) {
          file.setLength(length);
          file.setLength(layout.segmentSize());
        }
      });
    }
  }
}

package walsim.server.archive;

import java.util.Optional;
import walsim.engine.runtime.ChecksummedFile;
import walsim.engine.runtime.Disk;
import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;
import walsim.wal.Lsn;
import walsim.wal.TimelineHistory;

/**
 * What a node has archived. It takes the place of PostgreSQL's {@code .done} files.
 *
 * @param timeline the timeline of the last archived segment
 * @param endLsn the end of that segment
 * @param historyTimeline the newest timeline whose history file has been archived, or 1
 */
public record ArchiveProgress(int timeline, long endLsn, int historyTimeline) {
  public static final String PATH = "walsim.archived";

  /** Returns empty if the node has archived nothing. */
  static Optional<ArchiveProgress> read(Disk disk, String dataDirectoryName) {
    byte[] bytes = disk.readAll(PATH);
    if (bytes.length == 0) {
      return Optional.empty();
    }
    ByteReader in = ChecksummedFile.verifyChecksum(bytes, dataDirectoryName + "/" + PATH);
    return Optional.of(new ArchiveProgress(in.readInt32(), in.readInt64(), in.readInt32()));
  }

  void write(Disk disk) {
    ChecksummedFile.write(
        disk,
        PATH,
        new ByteWriter().writeInt32(timeline).writeInt64(endLsn).writeInt32(historyTimeline));
  }

  /** Returns how far the archived WAL is on {@code history}, which may have forked off since. */
  long getEndLsnOn(TimelineHistory history) {
    long timelineEndLsn = history.getEndLsn(timeline);
    return Math.min(endLsn, timelineEndLsn == Lsn.NONE ? history.getStartLsn() : timelineEndLsn);
  }
}

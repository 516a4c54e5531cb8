package walsim.postgres;

import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.zip.CRC32C;
import walsim.analysis.replay.WalOpener;
import walsim.wal.Bytes;
import walsim.wal.FileIo;
import walsim.wal.ReadableWal;
import walsim.wal.RecordHeader;
import walsim.wal.WalLayout;
import walsim.wal.WalRecord;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.segment.SegmentFiles;

/**
 * Rewrites the times of the commits and aborts in real WAL. A server's clock cannot be made to step
 * back or to span minutes, and PostgreSQL and walsim then read the same bytes.
 */
final class RecordTimestamps {

  private record Patch(long lsn, byte[] recordBytes) {}

  private RecordTimestamps() {}

  /** Gives the n-th commit or abort from {@code fromLsn} on the time that {@code times} returns. */
  static void rewriteTimes(SegmentDirectory directory, long fromLsn, IntToLongFunction times) {
    var patches = new ArrayList<Patch>();
    try (ReadableWal wal =
        WalOpener.open(List.of(directory.directory()), SegmentFiles.LATEST_TIMELINE)) {
      wal.scan(
          fromLsn,
          record -> {
            if (TransactionEndRecord.isCommitOrAbort(record)) {
              patches.add(createPatch(record, times.applyAsLong(patches.size())));
            }
            return true;
          });
      for (Patch patch : patches) {
        writePatch(directory.directory(), wal.layout(), patch);
      }
    }
  }

  private static Patch createPatch(WalRecord record, long timestamp) {
    byte[] bytes = new byte[record.length()];
    System.arraycopy(record.bytes(), record.offset(), bytes, 0, bytes.length);
    Bytes.putInt64(bytes, bytes.length - record.main().remaining(), timestamp);
    RecordHeader.setPreviousLsnAndCrc(bytes, 0, record.previousLsn(), new CRC32C());
    return new Patch(record.lsn(), bytes);
  }

  /** Skips the page headers that the record spans. */
  private static void writePatch(Path directory, WalLayout layout, Patch patch) {
    long lsn = patch.lsn;
    for (int written = 0; written < patch.recordBytes.length; ) {
      lsn = layout.getRecordStartLsn(lsn);
      int count =
          Math.min(
              patch.recordBytes.length - written,
              WalLayout.PAGE_SIZE - WalLayout.getOffsetInPage(lsn));
      Path file = directory.resolve(layout.formatSegmentName(1, layout.getSegmentNumber(lsn)));
      ByteBuffer part = ByteBuffer.wrap(patch.recordBytes, written, count);
      int position = layout.getOffsetInSegment(lsn);
      FileIo.run(() -> {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
          channel.write(part, position);
        }
      });
      written += count;
      lsn += count;
    }
  }
}

package walsim.analysis.dump;

import org.jspecify.annotations.Nullable;
import walsim.wal.WalRecord;

/** The number and the size of some records. */
final class WalVolume {
  private long recordCount;
  private long totalBytes;
  private long imageBytes;

  void addRecord(WalRecord record) {
    recordCount++;
    totalBytes += record.length();
    imageBytes += record.getTotalImageLength();
  }

  WalVolume add(WalVolume other) {
    recordCount += other.recordCount;
    totalBytes += other.totalBytes;
    imageBytes += other.imageBytes;
    return this;
  }

  boolean isEmpty() {
    return recordCount == 0;
  }

  long getTotalBytes() {
    return totalBytes;
  }

  RecordGroup toGroup(String name, RecordGroup.@Nullable Details details) {
    return RecordGroup.of(name, recordCount, totalBytes - imageBytes, imageBytes, details);
  }
}

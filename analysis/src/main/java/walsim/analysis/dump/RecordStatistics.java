package walsim.analysis.dump;

import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import walsim.analysis.WalExtent;
import walsim.analysis.WalTimeTracker;
import walsim.analysis.names.NameHistory;
import walsim.server.output.LsnValue;
import walsim.wal.Lsn;
import walsim.wal.PostgresVersion;
import walsim.wal.RecordCounts;
import walsim.wal.WalRecord;

/** Accumulates the number and the sizes of the records of each kind, and of each group. */
public final class RecordStatistics implements RecordFilter.Visitor {
  private final RecordCounts counts;
  private final RecordCounts recordBytes;
  private final RecordCounts imageBytes;
  private final ZoneId zone;
  private final WalTimeTracker times;
  private @Nullable RecordGrouper grouper;
  private long startLsn = Lsn.NONE;

  public RecordStatistics(PostgresVersion version, ZoneId zone) {
    this.counts = new RecordCounts(version);
    this.recordBytes = new RecordCounts(version);
    this.imageBytes = new RecordCounts(version);
    this.zone = zone;
    this.times = new WalTimeTracker(zone);
  }

  /** Also collects the {@code limit} largest groups. Must be called before the first record. */
  public void setGrouping(Grouping grouping, int limit, NameHistory names) {
    grouper =
        switch (grouping) {
          case RELATION -> new RelationGrouper(names, limit);
          case TRANSACTION -> new TransactionGrouper(names, zone, limit);
          case MINUTE -> new MinuteGrouper(zone, limit);
        };
  }

  @Override
  public void visitSelected(WalRecord record) {
    int images = record.getTotalImageLength();
    counts.add(record.kind());
    recordBytes.add(record.kind(), record.length() - images);
    imageBytes.add(record.kind(), images);
    if (record.getBlockIdLimit() == 0 || grouper != null || startLsn == Lsn.NONE) {
      observeRecord(record, true);
    }
  }

  @Override
  public void visitSkipped(WalRecord record) {
    observeRecord(record, false);
  }

  private void observeRecord(WalRecord record, boolean isSelected) {
    if (startLsn == Lsn.NONE) {
      startLsn = record.lsn();
    }
    times.observeRecord(record);
    if (grouper != null) {
      grouper.observeRecord(record, isSelected);
    }
  }

  /** Must be called once, after the last record. */
  public DumpStatistics createResult(WalExtent extent) {
    return new DumpStatistics(
        counts.getCountsByName(),
        recordBytes.getCountsByName(),
        imageBytes.getCountsByName(),
        LsnValue.ofNullable(startLsn),
        times.getFirstTime(),
        times.getLastTime(),
        grouper == null ? null : grouper.finishGroups(),
        extent);
  }
}

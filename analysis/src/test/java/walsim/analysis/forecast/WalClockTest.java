package walsim.analysis.forecast;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import walsim.analysis.replay.ReplayOptions;

class WalClockTest {
  @Test
  void recordBytesExcludeTheSegmentSwitchPadding() {
    var wal = new TimedWalBuilder(true);
    wal.writeTransaction(0);
    wal.switchSegment();
    wal.writeTransaction(1000);
    ConflictEventLog events = ConflictEventLog.read(wal, ReplayOptions.createDefaultSettings());
    WalClock clock = events.clock();

    // Between the commits are three records of 24 to 60 bytes, and 16 MB of padding.
    assertThat(events.endLsn() - events.firstLsn()).isGreaterThan(15 << 20);
    assertThat(
            clock.getRecordBytesAt(clock.getTimeRange().upperBound())
                - clock.getRecordBytesAt(clock.getTimeRange().lowerBound()))
        .isBetween(100L, 199L);
  }
}

package walsim.cli;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import walsim.report.text.SummaryFormatter;
import walsim.wal.ForwardingWal;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.WalBatch;
import walsim.wal.WalEnd;
import walsim.wal.WalSource;

/** Decorates a {@link ReadableWal} with a progress bar, which appears after 500 ms of reading. */
final class ProgressReportingWal extends ForwardingWal {
  private static final long FIRST_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final ProgressBar bar;
  private long firstLsn = Lsn.MAX;

  private ProgressReportingWal(ReadableWal wal, Console console) {
    super(wal);
    this.bar = new ProgressBar(console, FIRST_DELAY_NANOS);
  }

  /** Returns {@code wal} unchanged unless standard error is a terminal. */
  static ReadableWal of(ReadableWal wal, Console console) {
    return console.isTerminal() ? new ProgressReportingWal(wal, console) : wal;
  }

  @Override
  protected WalSource decorate(WalSource source) {
    return new WalSource() {
      @Override
      public @Nullable WalBatch poll() {
        WalBatch batch = source.poll();
        if (batch != null) {
          updateProgress(batch);
        }
        return batch;
      }

      @Override
      public WalEnd describeEnd(long endLsn) {
        return source.describeEnd(endLsn);
      }

      @Override
      public void close() {
        source.close();
      }
    };
  }

  private void updateProgress(WalBatch batch) {
    firstLsn = Math.min(firstLsn, batch.startLsn());
    // WAL that is followed has no known end.
    if (wal.estimateEndLsn() != Lsn.NONE && bar.isDue()) {
      long readBytes = batch.endLsn() - firstLsn;
      long totalBytes = Math.max(readBytes, wal.estimateEndLsn() - firstLsn);
      bar.showProgress(
          (double) readBytes / totalBytes,
          SummaryFormatter.formatCount(readBytes >> 20)
              + " of "
              + SummaryFormatter.formatCount(totalBytes >> 20)
              + " MB, at "
              + Lsn.format(batch.endLsn()));
    }
  }
}

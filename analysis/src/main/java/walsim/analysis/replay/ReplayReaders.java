package walsim.analysis.replay;

import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.analysis.index.RealTableReader;
import walsim.check.BtreeSiblingLinkCheck;
import walsim.check.ReaderPool;
import walsim.check.ScanCheck;
import walsim.check.ScanCounts;
import walsim.check.Violations;
import walsim.check.clientlog.ClientLogReader;
import walsim.engine.Engine;
import walsim.engine.runtime.Backoff;
import walsim.engine.runtime.Disk;
import walsim.primary.Primary;
import walsim.wal.Lsn;
import walsim.wal.WalRecord;

/** The query threads of {@code replay --readers}. What they can check depends on the input. */
final class ReplayReaders implements AutoCloseable {
  private static final long FINAL_SCAN_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final RecordedCluster cluster;
  private final Engine engine;
  private final int readerCount;
  private final ScanCounts scans;
  private final Violations violations;
  private final ReaderPool pool;
  private @Nullable String checkName;
  private Runnable finalScan = () -> {};

  /** Starts the threads, which wait until the standby accepts queries. */
  ReplayReaders(
      RecordedCluster cluster,
      ReplayOptions options,
      @Nullable Disk clientLogDisk,
      ScanCounts scans,
      Violations violations) {
    this.cluster = cluster;
    this.engine = cluster.engine();
    this.readerCount = options.readerCount();
    this.scans = scans;
    this.violations = violations;
    this.pool = new ReaderPool(engine, scans, violations);
    // A client log describes the WAL only from its first LSN.
    if (clientLogDisk != null
        && options.fromLsn() == Lsn.NONE
        && cluster.wal().readStartLsn() == Primary.FIRST_LSN) {
      finalScan =
          startClientLogReaders(clientLogDisk, String.valueOf(options.clientLogDirectory()));
    } else if (cluster.hasCatalog()) {
      cluster.addObserver(
          new ReplayObserver() {
            @Override
            public void onConsistencyReached(long lsn) {
              // Replay needs only the files that the WAL changes, so a base may lack catalogs.
              finalScan =
                  RealTableReader.hasAllCatalogFiles(engine, cluster.takeSnapshot())
                      ? startRealTableReaders()
                      : startSiblingLinkReaders();
            }
          });
    } else {
      finalScan = startSiblingLinkReaders();
    }
  }

  /** Each of these methods returns the action of {@link #scanFinalState}. */
  private Runnable startClientLogReaders(Disk clientLogDisk, String directoryName) {
    checkName = ScanCheck.NAME;
    pool.startQueries(
        Stream.generate(() -> new ClientLogReader(clientLogDisk, directoryName))
            .limit(readerCount)
            .toList(),
        cluster.recovery()::replayingLsn,
        engine.preparedTransactions().list());
    return this::awaitFurtherScans;
  }

  private void awaitFurtherScans() {
    long expectedScanCount = scans.getBackwardCount() + readerCount + 1;
    long deadline = engine.runtime().computeDeadline(FINAL_SCAN_TIMEOUT_NANOS);
    for (var backoff = new Backoff(engine.runtime());
        scans.getBackwardCount() < expectedScanCount && engine.runtime().nanoTime() < deadline; ) {
      backoff.sleepIfIdle(false);
    }
  }

  private Runnable startRealTableReaders() {
    checkName = RealTableReader.CHECK_NAME;
    for (int i = 1; i <= readerCount; i++) {
      String name = "reader-" + i;
      pool.startThread(name, RealTableReader.NO_DATABASE, createReader(name)::scanRandomIndexes);
    }
    return () -> {
      pool.stop();
      createReader("final-reader")
          .scanAllIndexes(engine.runtime().computeDeadline(FINAL_SCAN_TIMEOUT_NANOS));
    };
  }

  private RealTableReader createReader(String name) {
    return new RealTableReader(engine, pool, scans, violations, name);
  }

  private Runnable startSiblingLinkReaders() {
    checkName = BtreeSiblingLinkCheck.NAME;
    var check = new BtreeSiblingLinkCheck(engine, scans, violations);
    cluster.addObserver(
        new ReplayObserver() {
          @Override
          public void onPageChange(WalRecord record) {
            check.observeRecord(record);
          }
        });
    for (int i = 1; i <= readerCount; i++) {
      RandomGenerator random = engine.runtime().createRandom("reader-" + i);
      pool.startThread(
          "reader-" + i, RealTableReader.NO_DATABASE, _ -> check.checkRandomIndex(random));
    }
    return check::checkAllIndexes;
  }

  /** The check that the readers run; null until they have started. */
  @Nullable String getCheckName() {
    return checkName;
  }

  /** Scans the final state, because the replay of a short WAL can end before the readers start. */
  void scanFinalState() {
    if (cluster.recovery().hotStandbyStartLsn() != Lsn.NONE) {
      finalScan.run();
    }
  }

  /** Stops the threads. It may be called more than once. */
  @Override
  public void close() {
    pool.stop();
  }
}

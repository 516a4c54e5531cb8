package walsim.analysis.replay;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import walsim.analysis.WalExtent;
import walsim.analysis.WalTimeTracker;
import walsim.check.ScanCounts;
import walsim.check.ScanSummary;
import walsim.check.Violations;
import walsim.engine.Engine;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.live.DirectoryDisk;
import walsim.engine.runtime.live.LiveRuntime;
import walsim.engine.runtime.live.SingleThreadedRuntime;
import walsim.server.EndOfRecovery;
import walsim.server.output.LsnValue;
import walsim.server.status.LockStatus;
import walsim.server.status.PreparedStatus;
import walsim.standby.Recovery;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.RecordType;
import walsim.wal.Rmgr;
import walsim.wal.WalEnd;
import walsim.wal.WalRecord;
import walsim.wal.range.RecoveryTarget;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.time.TimeValue;

/**
 * Replays recorded WAL through a standby that keeps its changes in memory or in temporary files.
 */
public final class Replay implements ReplayObserver {
  private final ReadableWal wal;
  private final ReplayOptions options;
  private final Engine engine;
  private final Recovery recovery;
  private final ScanCounts scans;
  private final Violations violations;
  private final RecordedCluster cluster;
  private final @Nullable BaseDisk baseDisk;
  private final HotStandbyDelayAnalyzer hotStandbyDelayAnalyzer;
  private final WalTimeTracker times;

  private final RecoveryLockStatistics lockStatistics;
  private final ParameterChangeTracker parameterChanges;
  private final FailoverAnalyzer failoverAnalyzer;
  private @Nullable TimeValue consistentTime;
  private @Nullable TimeValue opensTime;

  private Replay(RecordedCluster cluster, ReplayOptions options) {
    this.cluster = cluster;
    this.wal = cluster.wal();
    this.options = options;
    this.engine = cluster.engine();
    this.scans = new ScanCounts(engine.runtime());
    this.violations = new Violations(engine.runtime());
    this.baseDisk = cluster.baseDisk();
    this.recovery = cluster.recovery();
    this.times = new WalTimeTracker(options.zone());

    this.lockStatistics = new RecoveryLockStatistics(times, cluster);
    this.hotStandbyDelayAnalyzer = new HotStandbyDelayAnalyzer(recovery);
    this.parameterChanges =
        new ParameterChangeTracker(baseDisk == null ? null : baseDisk.base().parameters());
    this.failoverAnalyzer = new FailoverAnalyzer(baseDisk != null);
    recovery.standby().locks().addListener(lockStatistics);
  }

  /**
   * Replays {@code wal} up to the target of {@code options}.
   *
   * @param activityListener receives what a report shows; null to collect none of it
   */
  public static ReplayResult run(
      ReadableWal wal, ReplayOptions options, @Nullable Consumer<ReplayActivity> activityListener) {
    return run(wal, options, activityListener, null);
  }

  /** With a {@code server}, returns only when that has been stopped. */
  public static ReplayResult run(
      ReadableWal wal,
      ReplayOptions options,
      @Nullable Consumer<ReplayActivity> activityListener,
      @Nullable ReplayServer server) {
    var failure = new CompletableFuture<Boolean>();
    NodeRuntime runtime =
        options.readerCount() == 0 && server == null
            ? new SingleThreadedRuntime()
            : new LiveRuntime(options.seed(), failure::completeExceptionally);
    try (RecordedCluster cluster =
            RecordedCluster.open(
                wal, options.baseDirectory(), options.fromLsn(), options.settings(), runtime);
        Disk clientLogDisk = openReadOnlyDisk(options.clientLogDirectory())) {
      ReplayResult result;
      try {
        if (server != null) {
          server.start(cluster);
        }
        result =
            new Replay(cluster, options)
                .run(clientLogDisk, activityListener, server != null && server.isConcurrent());
        if (server != null) {
          server.serveFinalState();
        }
      } finally {
        if (server != null) {
          server.stop();
        }
      }
      LiveRuntime.rethrowFailure(failure);
      return result;
    }
  }

  private static @Nullable Disk openReadOnlyDisk(@Nullable Path directory) {
    return directory == null ? null : new DirectoryDisk(directory, false);
  }

  private ReplayResult run(
      @Nullable Disk clientLogDisk,
      @Nullable Consumer<ReplayActivity> activityListener,
      boolean hasSessions) {
    cluster.addObserver(this);
    ActivityCollector activity =
        activityListener == null ? null : new ActivityCollector(cluster, times, options.zone());
    ReplayReaders readers =
        options.readerCount() == 0
            ? null
            : new ReplayReaders(cluster, options, clientLogDisk, scans, violations);
    WalEnd end;
    try {
      end =
          readers == null && !hasSessions
              ? cluster.replayInParallel(options.target())
              : cluster.replay(options.target());
      if (options.pagesDirectory() != null) {
        cluster.requireManifestLengths();
      }
    } catch (InputException e) {
      if (readers != null) {
        readers.close();
      }
      throw e;
    }
    if (activityListener != null && activity != null) {
      activityListener.accept(activity.finishActivity(end));
    }
    HotStandbyDelay hotStandbyDelay = hotStandbyDelayAnalyzer.findDelay();
    // The promotion releases the recovery locks, so they are measured first.
    ReplayResult.LongestLock longestLock = lockStatistics.findLongestLock();
    FailoverResult failoverResult = null;
    if (options.promote()) {
      failoverResult =
          failoverAnalyzer.createResult(engine, recovery, wal, new CurrentNames(cluster));
      EndOfRecovery.runReadOnly(engine, recovery);
    }
    if (readers != null) {
      readers.scanFinalState();
      readers.close();
    }
    return new ReplayResult(
        wal.version().major(),
        recovery.counts().getCountsByName(),
        recovery.pages().getSkippedCounts(),
        recovery.pages().getCheckedImageCount(),
        wal.history().getTimelineAt(recovery.replayedLsn() - 1),
        new LsnValue(recovery.replayedLsn()),
        times.getFirstTime(),
        times.getLastTime(),
        readNextTransaction(end),
        WalExtent.of(wal, end),
        baseDisk == null ? null : new LsnValue(cluster.consistentLsn()),
        baseDisk == null ? null : consistentTime,
        LsnValue.ofNullable(recovery.hotStandbyStartLsn()),
        recovery.hotStandbyStartLsn() == Lsn.NONE ? null : opensTime,
        options.promote(),
        recovery.standby().state(),
        listHeldLocks(),
        PreparedStatus.listOf(engine.preparedTransactions().list()),
        hotStandbyDelay,
        parameterChanges.getIncreases(),
        longestLock,
        lockStatistics.getPeakLocks(),
        failoverResult,
        readers == null ? null : readers.getCheckName(),
        ScanSummary.of(scans),
        violations.list(),
        options.pagesDirectory() == null
            ? null
            : new PageWriter(engine.bufferPool(), recovery, baseDisk)
                .writeChangedRelations(options.pagesDirectory()));
  }

  private ReplayResult.@Nullable NextTransaction readNextTransaction(WalEnd end) {
    if (!(options.target() instanceof RecoveryTarget.AtTime
        || options.target() instanceof RecoveryTarget.BeforeXid)) {
      return null;
    }
    return wal.readFirstRecord(end.lsn(), TransactionEndRecord::of)
        .map(next ->
            new ReplayResult.NextTransaction(
                Integer.toUnsignedLong(next.xid()),
                next.commit(),
                new TimeValue(next.time(), options.zone())))
        .orElse(null);
  }

  private List<ReplayResult.HeldLock> listHeldLocks() {
    var names = new CurrentNames(cluster);
    var locks = new ArrayList<ReplayResult.HeldLock>();
    for (LockStatus lock : LockStatus.listLocks(engine, recovery.standby())) {
      locks.add(
          new ReplayResult.HeldLock(
              lock, names.findRelationName((int) lock.database(), (int) lock.relation())));
    }
    return locks;
  }

  @Override
  public void onConsistencyReached(long lsn) {
    consistentTime = times.getLastTime();
  }

  @Override
  public void onRecordStart(WalRecord record) {

    if (record.getBlockIdLimit() == 0) {
      observeNonPageRecord(record);
    }
  }

  private void observeNonPageRecord(WalRecord record) {
    times.observeRecord(record);
    if (recovery.hotStandbyStartLsn() == Lsn.NONE) {
      hotStandbyDelayAnalyzer.observeRecord(record);
      opensTime = times.getLastTime();
    }
    lockStatistics.observeRecord(record);
    if (record.kind().rmgr() != Rmgr.TRANSACTION) {
      observeClusterRecord(record);
    }
  }

  /** Takes the rare records, so that the compiled path of a commit does not include this code. */
  private void observeClusterRecord(WalRecord record) {
    failoverAnalyzer.observeRecord(record);
    if (record.type() == RecordType.PARAMETER_CHANGE) {
      parameterChanges.observeRecord(record, times.getLastTime());
    }
  }

  @Override
  public void onInconsistentPage(String message) {
    violations.add("page-matches-image", message);
  }
}

package walsim.analysis.verify;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.analysis.index.IndexProblem;
import walsim.analysis.index.IndexVerification;
import walsim.analysis.index.IndexVerifier;
import walsim.analysis.index.UncheckedIndex;
import walsim.analysis.replay.RecordedCluster;
import walsim.analysis.verify.BackupResult.Limit;
import walsim.analysis.verify.BackupResult.Range;
import walsim.analysis.verify.BackupResult.Verdict;
import walsim.cluster.backup.Backup;
import walsim.cluster.backup.BackupManifest;
import walsim.cluster.backup.StoredBackup;
import walsim.server.output.LsnValue;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.UnsupportedBackupException;
import walsim.wal.WalEnd;
import walsim.wal.range.RecoveryTarget;
import walsim.wal.segment.BackupLabel;
import walsim.wal.segment.PgControl;
import walsim.wal.time.TimeValue;

/** Restores one backup in memory, and runs every check on it. */
final class RestoreCheck {
  private final StoredBackup stored;
  private final VerifyOptions options;
  private final FindingCollector findings = new FindingCollector();
  private final AtomicLong completedBytes = new AtomicLong();

  private long consistentLsn;
  private @Nullable Range range;
  private long fromTime;
  private long untilTime;
  private List<FileCheck> files = List.of();
  private long fileBytes;
  private long walBytes;
  private long relationCount;
  private long indexCount;

  RestoreCheck(StoredBackup stored, VerifyOptions options) {
    this.stored = stored;
    this.options = options;
  }

  void addWarning(String message) {
    findings.addWarning(message);
  }

  /** Returns the result for WAL that cannot be opened. */
  BackupResult failOnWal(InputException error) {
    findings.addProblem(Problem.Kind.WAL, error);
    findings.addUnchecked("the backup itself, since its WAL cannot be opened");
    return createResult(Verdict.FAILED);
  }

  BackupResult run(ReadableWal wal, RetentionRule retention) {
    try {
      runChecks(wal, retention);
      return createResult(findings.getProblemCount() == 0 ? Verdict.RESTORES : Verdict.FAILED);
    } catch (UnsupportedBackupException e) {
      findings.addUnchecked("everything, since " + e.getMessage());
      return createResult(Verdict.NOT_CHECKED);
    }
  }

  private void runChecks(ReadableWal wal, RetentionRule retention) {
    options.listener().onProgress(stored.getName(), "opening", 0);
    Backup opened = callStep(Problem.Kind.METADATA, stored::open);
    if (opened == null) {
      return;
    }
    try (Backup backup = opened) {
      runStep(Problem.Kind.METADATA, stored::requireRestorableByTool);
      runStep(Problem.Kind.FILE, () -> checkBackup(backup, wal, retention));
      runStep(Problem.Kind.WAL, stored::requireIndexedWal);
    }
  }

  private void checkBackup(Backup backup, ReadableWal wholeWal, RetentionRule retention) {
    backup.prefetchAll();
    PgControl control = backup.readControlFile(wholeWal.version());
    long startLsn =
        backup.readLabel().map(BackupLabel::startLsn).orElse(control.checkpoint().redoLsn());
    BackupManifest manifest =
        callStep(Problem.Kind.METADATA, () -> backup.readManifest().orElse(null));
    var chain = new WalChain(wholeWal, startLsn, options.target(), retention);
    try (var scan = new BackupScan(backup, manifest, wholeWal.version(), control.hasChecksums())) {
      fileBytes = scan.getTotalSize();
      LongConsumer progress =
          createProgress("checking files and replaying WAL", fileBytes + chain.estimateSize());
      scan.start(options.checksIndexedRows(), progress);
      RecordedCluster opened =
          callStep(Problem.Kind.RECOVERY, () -> RecordedCluster.open(chain.getWal(), backup));
      if (opened == null) {
        chain.addDamage(findings);
        files = scan.awaitFiles();
        scan.addFindings(findings, Lsn.NONE, _ -> null);
        findings.addUnchecked("pages, WAL, catalogs and indexes, since recovery cannot start");
        return;
      }
      try (RecordedCluster cluster = opened) {
        checkRecovery(cluster, backup, chain, scan, manifest != null, progress);
      }
    }
  }

  private void checkRecovery(
      RecordedCluster cluster,
      Backup backup,
      WalChain chain,
      BackupScan scan,
      boolean hasManifest,
      LongConsumer progress) {
    var history = new RestoreObserver(cluster.wal().layout(), progress);
    cluster.addObserver(history);
    WalEnd end = null;
    InputException failure = null;
    try {
      end = cluster.replayInParallel(RecoveryTarget.END_OF_WAL);
    } catch (InputException e) {
      failure = e;
    }
    long replayedLsn = cluster.recovery().replayedLsn();
    walBytes = replayedLsn - cluster.start().lsn();
    Limit limit = chain.judgeEnd(end, replayedLsn, cluster.consistentLsn(), findings);
    long untilLsn = chain.findRestorableEndLsn(replayedLsn);
    consistentLsn = cluster.consistentLsn() <= untilLsn ? cluster.consistentLsn() : Lsn.NONE;

    files = scan.awaitFiles();
    long repairedLsn =
        consistentLsn == Lsn.NONE
            ? Lsn.NONE
            : ReplacedPageFinder.clearReplacedPages(
                files, cluster.wal(), cluster.start().lsn(), untilLsn);
    boolean recovered = failure == null;
    scan.addFindings(
        findings,
        consistentLsn,
        locator -> recovered ? CatalogFileCheck.findRelationName(cluster, locator) : null);
    if (failure != null) {
      // Damaged WAL already explains why recovery is not consistent.
      if (limit != Limit.DAMAGED_WAL || cluster.consistentLsn() != Lsn.NONE) {
        findings.addProblem(Problem.Kind.RECOVERY, failure);
      }
      findings.addUnchecked("catalogs and indexes, since recovery failed");
      return;
    }
    checkCatalogAndIndexes(cluster, backup, history, hasManifest);
    if (consistentLsn != Lsn.NONE) {
      setRange(cluster, history, repairedLsn, untilLsn, limit);
    }
  }

  private void checkCatalogAndIndexes(
      RecordedCluster cluster, Backup backup, RestoreObserver history, boolean hasManifest) {
    var catalogCheck = new CatalogFileCheck(cluster, backup, history, findings, hasManifest);
    runStep(Problem.Kind.CATALOG, () -> relationCount = catalogCheck.checkDatabases());
    if (files.stream().anyMatch(file -> file.defect != null)) {
      findings.addUnchecked("indexes, since files are damaged");
      return;
    }
    runStep(Problem.Kind.INDEX, () -> checkIndexes(cluster, catalogCheck.getBtreeSize()));
  }

  private void checkIndexes(RecordedCluster cluster, long indexBytes) {
    IndexVerification result =
        IndexVerifier.verifyIndexes(
            cluster.engine(),
            cluster.takeSnapshot(),
            options.checksIndexedRows(),
            createProgress("checking indexes", indexBytes));
    indexCount = result.indexCount();
    if (!options.checksIndexedRows()) {
      findings.addUnchecked("whether each row is in its table's B-trees (give --heapallindexed)");
    }
    for (IndexProblem problem : result.problems()) {
      String name = problem.database() + "." + problem.index();
      if (!findings.hasProblemWith(name)) {
        findings.addProblem(Problem.Kind.INDEX, name, problem.message());
      }
    }
    var countsByReason = new EnumMap<UncheckedIndex.Reason, Integer>(UncheckedIndex.Reason.class);
    result.unchecked().forEach(index -> countsByReason.merge(index.reason(), 1, Integer::sum));
    countsByReason.forEach(
        (reason, count) -> findings.addUnchecked(reason.description() + " (" + count + ")"));
  }

  private void setRange(
      RecordedCluster cluster,
      RestoreObserver history,
      long repairedLsn,
      long untilLsn,
      Limit limit) {
    fromTime =
        history.getEarliestTargetTime(requireNonNull(cluster.start().checkpoint()), untilLsn);
    if (options.target() instanceof RecoveryTarget.AtTime(TimeValue time)) {
      fromTime = Math.min(fromTime, time.timestamp());
    }
    if (repairedLsn > consistentLsn) {
      fromTime = Math.max(fromTime, history.getCommitTimeBeforeSegment(repairedLsn));
      findings.addWarning(
          "the backup has an invalid page that WAL replaces only at "
              + Lsn.format(repairedLsn)
              + ", so an earlier target restores a corrupted page");
    }
    untilTime = Math.max(fromTime, history.getCommitTimeBeforeSegment(untilLsn));
    range =
        new Range(
            cluster.wal().history().getTimelineAt(untilLsn - 1),
            new LsnValue(Math.max(consistentLsn, repairedLsn)),
            new LsnValue(untilLsn),
            limit);
  }

  private LongConsumer createProgress(String activity, long totalBytes) {
    String name = stored.getName();
    completedBytes.set(0);
    return bytes ->
        options
            .listener()
            .onProgress(
                name,
                activity,
                Math.min(1, (double) completedBytes.addAndGet(bytes) / Math.max(1, totalBytes)));
  }

  private void runStep(Problem.Kind kind, Runnable check) {
    try {
      check.run();
    } catch (InputException e) {
      findings.addProblem(kind, e);
    }
  }

  /** Returns null, and adds a problem of {@code kind}, if {@code step} fails on bad input. */
  private <T extends @Nullable Object> @Nullable T callStep(Problem.Kind kind, Supplier<T> step) {
    try {
      return step.get();
    } catch (InputException e) {
      findings.addProblem(kind, e);
      return null;
    }
  }

  private BackupResult createResult(Verdict verdict) {
    boolean hasRange = range != null && !findings.isBaseDamaged();
    return new BackupResult(
        stored.getName(),
        stored.describeFormat(),
        stored.location().toString(),
        verdict == Verdict.RESTORES,
        verdict,
        LsnValue.ofNullable(consistentLsn),
        hasRange ? new TimeValue(fromTime, options.zone()) : null,
        hasRange ? new TimeValue(untilTime, options.zone()) : null,
        hasRange ? range : null,
        findings.getProblemCount(),
        findings.listProblems(),
        findings.listWarnings(),
        findings.listUnchecked(),
        new BackupResult.Counts(
            files.size(),
            fileBytes,
            files.stream().mapToLong(FileCheck::getPageCount).sum(),
            walBytes,
            relationCount,
            indexCount));
  }
}

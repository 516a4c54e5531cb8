package walsim.analysis.replay;

import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import walsim.cluster.backup.Backup;
import walsim.cluster.catalog.CatalogCache;
import walsim.cluster.catalog.ClusterCatalog;
import walsim.cluster.catalog.Relation;
import walsim.cluster.catalog.RelationFilter;
import walsim.engine.Engine;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.ReadOnlyDisk;
import walsim.engine.runtime.live.OverlayDisk;
import walsim.engine.runtime.live.SingleThreadedRuntime;
import walsim.engine.scan.Visibility;
import walsim.engine.settings.RequiredParameters;
import walsim.engine.settings.Settings;
import walsim.standby.Recovery;
import walsim.standby.RecoveryStart;
import walsim.wal.BlockRef;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.RecordType;
import walsim.wal.RelFileLocator;
import walsim.wal.Rmgr;
import walsim.wal.WalBatch;
import walsim.wal.WalEnd;
import walsim.wal.WalRecord;
import walsim.wal.range.RecoveryTarget;
import walsim.wal.record.XlogRecords;
import walsim.wal.segment.PgControl;

/**
 * Recorded WAL and an optional base, recovered by a standby that keeps its changes in memory or in
 * temporary files. It refuses what PostgreSQL's recovery would refuse.
 *
 * <p>Open it, add observers, replay once, read the result and close it. It does not close the WAL.
 */
public final class RecordedCluster implements AutoCloseable {
  private static final int MAX_REDO_WORKERS = 3;

  private final ReadableWal wal;
  private final @Nullable BaseDisk baseDisk;
  private final Disk disk;
  private final Engine engine;
  private final RecoveryStart start;
  private final @Nullable BaseCoverage coverage;
  private final Recovery recovery;
  private final ObserverList observers = new Listener();
  private @Nullable CatalogCache catalogCache;
  private @Nullable RelationFilter relationFilter;
  private long consistentLsn;

  private RecordedCluster(
      ReadableWal wal,
      @Nullable BaseDisk baseDisk,
      long fromLsn,
      Settings settings,
      NodeRuntime runtime) {
    this(
        wal,
        baseDisk,
        new OverlayDisk(baseDisk),
        baseDisk == null ? RecoveryStart.withoutFiles(fromLsn) : baseDisk.base().start(),
        settings,
        runtime);
  }

  /** {@code baseDisk}, if there is one, is below {@code disk} and is checked against the WAL. */
  private RecordedCluster(
      ReadableWal wal,
      @Nullable BaseDisk baseDisk,
      Disk disk,
      RecoveryStart start,
      Settings settings,
      NodeRuntime runtime) {
    this.wal = wal;
    this.baseDisk = baseDisk;
    this.disk = disk;
    this.start = start;
    try {
      this.engine = Engine.create(runtime, settings, disk, wal.version());
      this.coverage = baseDisk == null ? null : new BaseCoverage(baseDisk, engine);
      this.recovery = new Recovery(engine, wal, start, observers);
    } catch (RuntimeException e) {
      disk.close();
      throw e;
    }
  }

  /** Opens a base for use by one thread, with the default settings. */
  public static RecordedCluster open(ReadableWal wal, Path baseDirectory) {
    return open(
        wal,
        baseDirectory,
        Lsn.NONE,
        ReplayOptions.createDefaultSettings(),
        new SingleThreadedRuntime());
  }

  /**
   * Opens a base, or no files at all.
   *
   * @param baseDirectory if null, a page is known only after its first full-page image
   * @param fromLsn where replay starts without a base; {@link Lsn#NONE} for the oldest record
   */
  public static RecordedCluster open(
      ReadableWal wal,
      @Nullable Path baseDirectory,
      long fromLsn,
      Settings settings,
      NodeRuntime runtime) {
    BaseDisk baseDisk =
        baseDirectory == null
            ? null
            : new BaseDisk(openBase(baseDirectory, wal, fromLsn, settings), true);
    return new RecordedCluster(wal, baseDisk, fromLsn, settings, runtime);
  }

  /** Opens a backup that the caller closes, for use by one thread, with the default settings. */
  public static RecordedCluster open(ReadableWal wal, Backup backup) {
    return new RecordedCluster(
        wal,
        new BaseDisk(new ClusterBaseReader(backup, wal).read(), false),
        Lsn.NONE,
        ReplayOptions.createDefaultSettings(),
        new SingleThreadedRuntime());
  }

  /**
   * Opens files that are as of {@code start}, and that the caller closes.
   *
   * @param incompleteIndexes indexes that may lack entries
   */
  static RecordedCluster openFiles(
      ReadableWal wal,
      ReadOnlyDisk files,
      RecoveryStart start,
      Set<RelFileLocator> incompleteIndexes) {
    var cluster =
        new RecordedCluster(
            wal,
            null,
            OverlayDisk.ofSharedBase(files),
            start,
            ReplayOptions.createDefaultSettings(),
            new SingleThreadedRuntime());
    cluster.catalogCache = new CatalogCache(cluster.engine, cluster.recovery, incompleteIndexes);
    return cluster;
  }

  private static BaseBackupInfo openBase(
      Path directory, ReadableWal wal, long fromLsn, Settings settings) {
    BaseBackupInfo base = BaseBackupInfo.open(directory, wal);
    try {
      if (fromLsn > base.start().lsn()) {
        throw new InputException(
            directory
                + " needs the WAL from "
                + Lsn.format(base.start().lsn())
                + " on, so replay cannot begin at "
                + Lsn.format(fromLsn));
      }
      requireLimits(settings, RequiredParameters.of(base.parameters()), directory.toString());
      return base;
    } catch (InputException e) {
      base.files().close();
      throw e;
    }
  }

  /** CheckRequiredParameterValues. {@code location} says where the primary's limits are from. */
  private static void requireLimits(
      Settings settings, RequiredParameters primary, String location) {
    Optional<String> shortfall = RequiredParameters.of(settings).findInsufficientParameter(primary);
    if (shortfall.isPresent()) {
      throw new InputException(location + ": " + shortfall.get() + "; raise it with --set");
    }
  }

  /** Adds an observer, which runs after those that were added before it. */
  public void addObserver(ReplayObserver observer) {
    observers.addObserver(observer);
  }

  /**
   * Restricts redo to the relation files that {@code filter} accepts. It is called for each record
   * with pages, and must not accept a file that it has rejected, whose pages are then stale.
   */
  public void setPageFilter(Predicate<RelFileLocator> filter) {
    recovery.setPageFilter(filter);
  }

  /**
   * Restricts redo to the catalog and to the tables that {@code isSelectedTable} accepts, with
   * their indexes, TOAST tables and descendants. With {@code _ -> false}, it is the fastest way to
   * names.
   *
   * @return the page filter that is now in effect
   */
  public Predicate<RelFileLocator> restrictRedo(Predicate<Relation> isSelectedTable) {
    return restrictRedo(isSelectedTable, true);
  }

  /** Like {@link #restrictRedo(Predicate)}, optionally without the indexes of those tables. */
  public Predicate<RelFileLocator> restrictRedo(
      Predicate<Relation> isSelectedTable, boolean includesIndexes) {
    var filter = new RelationFilter(getCatalogCache(), isSelectedTable, includesIndexes);
    relationFilter = filter;
    setPageFilter(filter);
    return filter;
  }

  /** Whether {@link #restrictRedo} has excluded a record of this file. */
  public boolean isStale(RelFileLocator file) {
    return relationFilter != null && relationFilter.isStale(file);
  }

  /**
   * Replays the records before {@code target}, each completely before the next.
   *
   * @throws InputException if the WAL ends before the target or before consistency, or if the base
   *     or the WAL is damaged
   */
  public WalEnd replay(RecoveryTarget target) {
    return requireComplete(recovery.replayStored(target), target);
  }

  /**
   * Runs {@link #replay} with worker threads that apply page edits later. No other thread may use
   * the engine. An observer may read the catalog, but must call {@code
   * BufferPool.completeDeferredEdits} before it reads other pages.
   */
  public WalEnd replayInParallel(RecoveryTarget target) {
    int workerCount =
        Math.clamp(Runtime.getRuntime().availableProcessors() - 1, 1, MAX_REDO_WORKERS);
    return requireComplete(recovery.replayInParallel(target, workerCount), target);
  }

  private WalEnd requireComplete(WalEnd end, RecoveryTarget target) {
    if (start.checkpoint() != null) {
      target.requireNotBefore(start.checkpoint(), start.dataDirectoryName());
    }
    target.requireReached(wal, end);
    recovery.requireConsistent();
    if (coverage != null) {
      coverage.requireChangedRelations(recovery.pages().getSkippedRelations(), false);
    }
    return end;
  }

  /** Whether there is a base, and it is of PostgreSQL and not of a walsim node. */
  public boolean hasCatalog() {
    return disk.size(PgControl.FILE) >= 0;
  }

  /**
   * Returns the catalog that a query would see at the replay position. It is the same instance
   * until a record invalidates it, and must not be used after that.
   */
  public ClusterCatalog catalog() {
    return getCatalogCache().getCommittedCatalog();
  }

  /** See {@link CatalogCache#getWriterCatalog}. It is cached as {@link #catalog} is. */
  public ClusterCatalog getWriterCatalog() {
    return getCatalogCache().getWriterCatalog();
  }

  private CatalogCache getCatalogCache() {
    if (catalogCache == null) {
      if (!hasCatalog()) {
        throw new InputException(
            baseDisk == null
                ? "the catalog is in a backup or a cluster: give one with --base"
                : start.dataDirectoryName()
                    + " is a walsim node, which has no PostgreSQL catalog: use a base of PostgreSQL");
      }
      catalogCache = new CatalogCache(engine, recovery, Set.of());
    }
    return catalogCache;
  }

  /** After replay: refuses the base if a changed file is shorter than its manifest says. */
  public void requireManifestLengths() {
    if (coverage != null) {
      coverage.requireChangedRelations(recovery.pages().getSkippedRelations(), true);
    }
  }

  /**
   * Refuses the base if it lacks pages of {@code file} that WAL has not supplied. Call it before a
   * scan of a file that is not stale.
   */
  public void requireCompleteFile(RelFileLocator file) {
    if (coverage != null) {
      coverage.requireRelation(file);
    }
  }

  /** Returns what a query would see that starts at the current replay position. */
  public Visibility takeSnapshot() {
    return recovery.takeSnapshot();
  }

  public ReadableWal wal() {
    return wal;
  }

  public Engine engine() {
    return engine;
  }

  public Recovery recovery() {
    return recovery;
  }

  public RecoveryStart start() {
    return start;
  }

  @Nullable BaseDisk baseDisk() {
    return baseDisk;
  }

  /**
   * The LSN at which recovery became consistent; {@link Lsn#NONE} before. Until then, a page that
   * no record has changed yet may be newer than the replay position, or torn.
   */
  public long consistentLsn() {
    return consistentLsn;
  }

  @Override
  public void close() {
    disk.close();
  }

  /** Checks the base against the WAL, and passes each event on to the observers. */
  private final class Listener extends ObserverList {
    @Override
    public void onBatchStart(WalBatch batch) {
      if (baseDisk != null && recovery.replayedLsn() == start.lsn()) {
        new BaseWalValidator(baseDisk.base().directory(), wal)
            .requireRedoRecord(batch, start.lsn());
      }
      super.onBatchStart(batch);
    }

    @Override
    public void onRecordStart(WalRecord record) {
      if (record.getBlockIdLimit() == 0 && record.kind().rmgr() != Rmgr.TRANSACTION) {
        checkClusterRecord(record);
      }
      super.onRecordStart(record);
    }

    /** Takes the rare records, so that the compiled path of a commit does not include this code. */
    private void checkClusterRecord(WalRecord record) {
      if (coverage != null) {
        coverage.observeRecord(record);
      }
      if (relationFilter != null) {
        relationFilter.observeRecord(record);
      }
      if (record.type() == RecordType.PARAMETER_CHANGE) {
        requireLimits(
            engine.settings(),
            RequiredParameters.of(XlogRecords.ParameterChange.of(record)),
            wal.name() + ", record at " + Lsn.format(record.lsn()));
      }
    }

    @Override
    public void onRecordEnd(WalRecord record) {
      if (catalogCache != null) {
        catalogCache.observeRecord(record);
      }
      super.onRecordEnd(record);
    }

    @Override
    public void onConsistencyReached(long lsn) {
      consistentLsn = lsn;
      if (baseDisk != null) {
        recovery.pages().requireNoneMissingFromNow(start.dataDirectoryName());
      }
      super.onConsistencyReached(lsn);
    }

    @Override
    public void onImageRestored(BlockRef block, long previousLsn) {
      if (coverage != null) {
        coverage.observeImage(block, previousLsn);
      }
    }

    /**
     * Truncates the subtransaction map, which a node does at restartpoints. Offline replay takes
     * none.
     */
    @Override
    public void onRunningXactsReplayed() {
      engine.subtransactions().removeBefore(engine.procArray().computeHorizon());
    }
  }
}

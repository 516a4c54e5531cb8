package walsim.check.node;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.check.ClientLogCompactor;
import walsim.check.CommitAudit;
import walsim.check.CommittedDataReader;
import walsim.check.ErrorCheck;
import walsim.check.ReaderPool;
import walsim.check.ScanCounts;
import walsim.check.Violations;
import walsim.check.clientlog.ClientLogFiles;
import walsim.check.clientlog.ClientLogReader;
import walsim.check.clientlog.ClientLogReplicator;
import walsim.check.clientlog.ClientLogWriter;
import walsim.check.workload.Workload;
import walsim.check.workload.WorkloadRunner;
import walsim.check.workload.WorkloadTables;
import walsim.engine.EndOfRecoveryInfo;
import walsim.engine.Engine;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.OneShotEvent;
import walsim.engine.runtime.SharedLong;
import walsim.engine.runtime.SharedReference;
import walsim.engine.settings.RecoverySettings;
import walsim.engine.settings.Setting;
import walsim.logical.subscribe.MissingTargetRelationException;
import walsim.logical.subscribe.PublisherException;
import walsim.primary.Primary;
import walsim.server.Server;
import walsim.server.ServerListener;
import walsim.server.live.NodeDirectory;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.WalBatch;
import walsim.wal.record.Checkpoint;
import walsim.wal.record.PrepareRecord;

/** Runs a workload's clients, the readers, the client log and the commit audit on a server. */
public final class WorkloadNode implements ServerListener {
  /**
   * The components that exist after recovery has ended.
   *
   * @param recovered the prepared transactions that recovery restored
   */
  public record PrimaryState(
      Primary primary,
      ClientLogWriter clientLog,
      WorkloadRunner clients,
      CommitAudit audit,
      List<PrepareRecord> recovered) {}

  /** The state that {@link #recoveryEnded} passes to {@link #primaryStarted}. */
  private record PendingPrimaryState(
      Supplier<CommitAudit> audit, String clientLogFile, List<PrepareRecord> recovered) {}

  /** The errors of a publisher whose slot is missing, or unusable for this subscriber. */
  private static final Set<SqlState> SLOT_ERROR_STATES =
      Set.of(
          SqlState.UNDEFINED_OBJECT,
          SqlState.DUPLICATE_OBJECT,
          SqlState.INVALID_NAME,
          SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE);

  private final Server server;
  private final Engine engine;
  private final NodeOptions options;
  private final Consumer<String> logger;
  private final Violations violations;
  private final ScanCounts scans;
  private final ReaderPool readers;
  private final OneShotEvent readersStopped;
  private final SharedReference<PrimaryState> primaryState;
  private final SharedReference<ClientLogWriter> clientLogWriter;
  private final SharedLong visibleLsn;
  private final SharedReference<String> lastWorkerError;
  private final SharedLong missingTableErrorCount;

  /** One for each reader thread. */
  private final List<ClientLogReader> clientLogReaders;

  private @Nullable PendingPrimaryState pendingPrimaryState;

  /** The caller must pass the new object to {@link Server#setListener}. */
  public WorkloadNode(Server server, NodeOptions options, Consumer<String> logger) {
    this.logger = logger;
    this.server = server;
    this.engine = server.engine();
    this.options = options;
    NodeRuntime runtime = engine.runtime();
    this.violations = new Violations(runtime);
    this.scans = new ScanCounts(runtime);
    this.readers = new ReaderPool(engine, scans, violations);
    this.readersStopped = new OneShotEvent(runtime);
    this.primaryState = runtime.createSharedReference();
    this.clientLogWriter = runtime.createSharedReference();
    this.visibleLsn = runtime.createSharedLong(Lsn.NONE);
    this.lastWorkerError = runtime.createSharedReference();
    this.missingTableErrorCount = runtime.createSharedLong(0);
    this.clientLogReaders =
        Stream.generate(this::openClientLog)
            .limit(options.subscribes() ? 0 : options.readers())
            .toList();
  }

  /** The upstream logs an intent before its commit record, and this keeps that order locally. */
  @Override
  public FileReplicator openFileReplicator(Disk upstreamDisk, long resumeLsn) {
    ClientLogReplicator.deleteWritersFrom(engine.disk(), resumeLsn);
    var replicator = new ClientLogReplicator(upstreamDisk, engine.disk());
    return () -> {
      if (replicator.isUpToDate()) {
        return true;
      }
      if (replicator.copyNewEntries()) {
        // An open descriptor would keep the previous file's disk space after the upstream deletes
        // it.
        upstreamDisk.close();
      }
      return replicator.isSourceIntact();
    };
  }

  @Override
  public void recoveryStarting() {
    if (options.subscribes()) {
      readers.startWithoutClientLog(options.readers());
    } else {
      readers.startQueries(
          clientLogReaders,
          this::flushAndGetVisibleLsn,
          server.control().startsAtShutdown() ? engine.preparedTransactions().list() : List.of());
    }
    // The startup thread may be blocked by a reader, so a separate thread stops the readers.
    engine
        .runtime()
        .spawn(
            "reader-stop",
            () -> {
              server.awaitStopRequest();
              readers.stop();
              readersStopped.set();
            });
  }

  /** Flushes the client log, and returns an upper bound on the LSN of all visible changes. */
  private long flushAndGetVisibleLsn() {
    ClientLogWriter clientLog = clientLogWriter.get();
    if (clientLog != null) {
      clientLog.flush();
    }
    return visibleLsn.get();
  }

  @Override
  public void onBatchStart(WalBatch batch) {
    visibleLsn.set(batch.endLsn());
  }

  @Override
  public void onInconsistentPage(String message) {
    violations.add("page-matches-image", message);
  }

  @Override
  public void recoveryEnded(EndOfRecoveryInfo endOfRecovery, int timeline) {
    // A recovery to a target, or from an archive alone, may end before confirmed commits.
    boolean isPointInTime =
        server.hasStartedAsStandby()
            && (RecoverySettings.hasTarget(engine.settings())
                || (engine.settings().isOn(Setting.RESTORE_FROM)
                    && server.getReceivedLsn() == Lsn.NONE));
    boolean isPromoted = endOfRecovery.timeline() < timeline;
    String name =
        new NodeDirectory(Path.of(server.dataDirectoryName()))
            .getApplicationName(engine.settings());
    Supplier<CommitAudit> audit =
        CommitAudit.begin(
            engine,
            openClientLog(),
            entry ->
                (isPromoted ? entry.isReplicatedTo(name) : entry.isFlushed())
                    && (!isPointInTime || entry.lsn() <= endOfRecovery.endLsn()),
            violations);
    pendingPrimaryState =
        new PendingPrimaryState(
            audit,
            options.subscribes()
                ? ""
                : ClientLogWriter.createFirstFile(engine.disk(), timeline, endOfRecovery.endLsn()),
            engine.preparedTransactions().list());
    visibleLsn.set(Lsn.MAX);
  }

  @Override
  public void primaryStarted(Primary primary) {
    PendingPrimaryState pending = requireNonNull(pendingPrimaryState);
    var clientLog =
        new ClientLogWriter(
            engine.runtime(), engine.disk(), pending.clientLogFile, primary.wal()::insertedLsn);
    primary.wal().setBeforeFlushAction(clientLog::flush);
    clientLogWriter.set(clientLog);
    var clients = new WorkloadRunner(primary, clientLog, options.listens());
    boolean ownsTables = options.subscribes() || openClientLog().hasEntries() || canClaimTables();
    if (ownsTables) {
      engine.catalog().reserveNames(WorkloadTables::isWorkloadName);
      engine.catalog().reservePublication(WorkloadRunner.PUBLICATION);
    }
    if (options.subscribes()) {
      clients.startVacuum();
    } else if (ownsTables) {
      clients.startCoordinator(
          pending.recovered,
          server.control().isStandby() ? engine.settings().get(Setting.RESOLVE_PREPARED_AFTER) : 0);
      clients.start(options.workload(), options.rate());
    }
    primaryState.set(
        new PrimaryState(primary, clientLog, clients, pending.audit.get(), pending.recovered));
  }

  /** Whether a workload is requested, and no client has taken one of its names. */
  private boolean canClaimTables() {
    if (options.workload() == Workload.IDLE) {
      return false;
    }
    CatalogSnapshot catalog = CommittedDataReader.readCatalog(engine);
    Optional<String> conflict =
        catalog.tables().keySet().stream()
            .filter(WorkloadTables::isWorkloadName)
            .findFirst()
            .map(name -> "table \"" + name + "\"")
            .or(() ->
                catalog
                    .findPublication(WorkloadRunner.PUBLICATION)
                    .map(found -> "publication \"" + found.name() + "\""));
    conflict.ifPresent(name ->
        logger.accept(
            "workload %s does not run, since a client has created the %s"
                .formatted(options.workload().label(), name)));
    return conflict.isEmpty();
  }

  @Override
  public void stopSessions() {
    readersStopped.await(-1);
    PrimaryState state = primaryState.get();
    if (state != null) {
      state.clients.stop();
    }
  }

  /**
   * Stops the node if its slot is unusable. Any other error is a violation, unless a retry can
   * succeed: after a lost connection, or once a slot is free or a missing table has been created.
   * For a subscription that a client created, only an internal error is a violation.
   */
  @Override
  public void workerFailed(String workerName, String subscription, SqlException error) {
    if (!options.subscribes()
        || !subscription.equals(NodeDirectory.getSlotName(server.store().systemId()))) {
      ErrorCheck.checkError(workerName, error, violations);
      return;
    }
    if (error instanceof PublisherException && SLOT_ERROR_STATES.contains(error.state())) {
      throw new InputException(
          server.dataDirectoryName()
              + " cannot continue, since its publisher's "
              + error.getMessage());
    }
    if (error instanceof MissingTargetRelationException) {
      missingTableErrorCount.add(1);
    } else if (!error.isTransient() && error.state() != SqlState.CONFIGURATION_LIMIT_EXCEEDED) {
      violations.add(ErrorCheck.NAME, workerName + " got " + error.describe());
    }
    lastWorkerError.set(error.getMessage());
  }

  /** Returns whether a worker has received a change to a missing table since the previous call. */
  boolean consumeMissingTableErrors() {
    long errorCount = missingTableErrorCount.get();
    missingTableErrorCount.add(-errorCount);
    return errorCount != 0;
  }

  /**
   * Compacts the client log files that were written before {@code retainedLsn}, unless a reader or
   * the audit of a running promotion still needs them. Promotion is requested on the same thread.
   */
  @Override
  public void walRemoved(long retainedLsn, Checkpoint checkpoint) {
    if (getPrimaryState() != null
        || (server.control().isStandby() && !server.isPromotionRequested())) {
      ClientLogFiles.findLastBefore(engine.disk(), retainedLsn)
          .filter(file -> clientLogReaders.stream().allMatch(reader -> reader.hasReached(file)))
          .ifPresent(file ->
              ClientLogCompactor.compactFiles(
                  engine, openClientLog(), file, checkpoint, violations));
    }
  }

  private ClientLogReader openClientLog() {
    return new ClientLogReader(engine.disk(), server.dataDirectoryName());
  }

  /** Returns the message of the latest error of a logical replication worker, if any. */
  @Nullable String getLastWorkerError() {
    return lastWorkerError.get();
  }

  /** Returns null until recovery has ended. */
  public @Nullable PrimaryState getPrimaryState() {
    return primaryState.get();
  }

  public Server server() {
    return server;
  }

  public Violations violations() {
    return violations;
  }

  public ScanCounts scans() {
    return scans;
  }
}

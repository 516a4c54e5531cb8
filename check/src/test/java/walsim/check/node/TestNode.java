package walsim.check.node;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import walsim.check.clientlog.ClientLogWriter;
import walsim.check.workload.Workload;
import walsim.engine.ControlFile;
import walsim.engine.Engine;
import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.catalog.Table;
import walsim.engine.page.Page;
import walsim.engine.runtime.Backoff;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.Continuation;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.live.LiveRuntime;
import walsim.engine.settings.Settings;
import walsim.logical.protocol.Channel;
import walsim.logical.protocol.PublisherConnector;
import walsim.logical.publish.Publisher;
import walsim.primary.Primary;
import walsim.primary.WriteStatements;
import walsim.server.Server;
import walsim.server.status.ServerStatus;
import walsim.wal.ForkNumber;
import walsim.wal.Lsn;
import walsim.wal.MemoryWalStore;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;

/**
 * An in-memory node on real threads. Its background jobs are idle unless a test sets their
 * intervals.
 */
public final class TestNode implements AutoCloseable {
  private static final NodeOptions NO_LOAD = new NodeOptions(Workload.IDLE, 0, 0);
  private static final Settings IDLE_BACKGROUND_SETTINGS =
      Settings.DEFAULTS.with(
          List.of(
              "checkpoint_timeout=1d",
              "wal_writer_delay=1d",
              "walsim.snapshot_interval=1d",
              "walsim.resolve_prepared_after=-1"));

  final MemoryDisk disk;
  final MemoryWalStore wal;
  final WorkloadNode node;
  private final CompletableFuture<Boolean> termination = new CompletableFuture<>();
  private final Set<InjectionPoint> points = ConcurrentHashMap.newKeySet();
  private final NodeRuntime runtime =
      new LiveRuntime(1, termination::completeExceptionally) {
        @Override
        public void reachInjectionPoint(InjectionPoint point) {
          points.add(point);
        }
      };

  private record NoNetwork(ConditionVariable remoteActivityEvent) implements PublisherConnector {
    @Override
    public Channel connect(String publisher) {
      throw PublisherConnector.createUnreachableError("there is none");
    }

    @Override
    public Channel connectToUpstream() {
      return connect("upstream");
    }
  }

  private TestNode(
      MemoryDisk disk,
      MemoryWalStore wal,
      ControlFile control,
      Settings settings,
      NodeOptions load) {
    this.disk = disk;
    this.wal = wal;
    var server =
        new Server(
            Engine.create(runtime, settings, disk),
            "node",
            control,
            wal,
            List::of,
            new NoNetwork(runtime.remoteActivityEvent()),
            name -> {
              throw new AssertionError("no test sets the archive " + name);
            });
    this.node = new WorkloadNode(server, load, _ -> {});
    server.setListener(node);
    runtime.spawn(
        "startup",
        () -> {
          Continuation startup = () -> server.run(null);
          startup.runToCompletion();
          termination.complete(true);
        });
    waitUntil(() ->
        control.isStandby()
            ? node.server().recovery().replayedLsn() == wal.flushedLsn()
            : server.getPrimary() != null);
  }

  public static TestNode startPrimary(String... settings) {
    return startPrimary(NO_LOAD, settings);
  }

  static TestNode startPrimary(NodeOptions load, String... assignments) {
    Settings settings = IDLE_BACKGROUND_SETTINGS.with(List.of(assignments));
    return new TestNode(
        new MemoryDisk(),
        new MemoryWalStore(),
        Primary.createInitialControlFile(1, settings),
        settings,
        load);
  }

  /** Restarts this node from {@code files} and its WAL up to {@code lsn}. */
  TestNode restartFrom(MemoryDisk files, long lsn) {
    return new TestNode(
        files,
        wal.copyTruncatedAt(lsn),
        ControlFile.read(files, "node"),
        engine().settings(),
        NO_LOAD);
  }

  /** A standby that has replayed up to {@code lsn}, from a backup or else from no files at all. */
  TestNode startStandby(MemoryDisk files, long lsn) {
    return startStandby(files, lsn, lsn);
  }

  TestNode startStandby(MemoryDisk files, long lsn, long consistentLsn) {
    ControlFile control =
        files.size(ControlFile.PATH) > 0
            ? ControlFile.read(files, "backup")
            : Primary.createInitialControlFile(1, engine().settings());
    return new TestNode(
        files,
        wal.copyTruncatedAt(lsn),
        control.withTimeline(ControlFile.STANDBY).withMinRecoveryLsn(consistentLsn),
        engine().settings(),
        NO_LOAD);
  }

  void promote() {
    node.server().promote();
    waitUntil(() -> node.server().getPrimary() != null);
  }

  NodeStatus getStatus() {
    return NodeStatus.of(ServerStatus.of(node.server(), false, true), node);
  }

  public Engine engine() {
    return node.server().engine();
  }

  public Publisher publisher() {
    return node.server().replication().publisher();
  }

  public Primary primary() {
    return node.getPrimaryState().primary();
  }

  public ClientLogWriter getClientLog() {
    return node.getPrimaryState().clientLog();
  }

  public WriteStatements connect() {
    return primary().createStatements(engine().connect("client"));
  }

  /** Makes all WAL durable, and returns its end. */
  long flush() {
    primary().wal().flushAll();
    return wal.flushedLsn();
  }

  /** Flushes the WAL, and passes each record to {@code visitor}. */
  public void forEachRecord(Consumer<WalRecord> visitor) {
    flush();
    wal.scan(
        Lsn.NONE,
        record -> {
          visitor.accept(record);
          return true;
        });
  }

  /** The number of records written, by pg_waldump's names. */
  Map<String, Long> getWrittenRecordCounts() {
    return primary().wal().counts().getCountsByName();
  }

  /** Copies of a relation's pages. */
  List<Page> copyPages(RelFileLocator file) {
    BufferPool pool = engine().bufferPool();
    RelationFork fork = pool.getFork(file, ForkNumber.MAIN);
    var pages = new ArrayList<Page>();
    while (pages.size() < pool.getBlockCount(fork)) {
      Buffer buffer = pool.pinAndLockShared(fork, pages.size());
      pages.add(buffer.page().copy());
      buffer.unlockSharedAndUnpin();
    }
    return pages;
  }

  /** Changes a page without WAL, as a fault would. */
  public void corruptPage(RelFileLocator file, int block, Consumer<Page> change) {
    Buffer buffer =
        engine()
            .bufferPool()
            .pinAndLockExclusive(engine().bufferPool().getFork(file, ForkNumber.MAIN), block);
    change.accept(buffer.page());
    buffer.unlockExclusiveAndUnpin();
  }

  List<Table> listTables() {
    try (Session session = engine().connect("inspector")) {
      return List.copyOf(session.runQuery(Transaction::getTables).values());
    }
  }

  public boolean hasReachedInjectionPoint(String point) {
    return points.contains(InjectionPoint.ofLabel(point));
  }

  /** Waits for a condition, or rethrows the uncaught exception of one of the node's threads. */
  public void waitUntil(BooleanSupplier condition) {
    for (var backoff = new Backoff(runtime);
        !condition.getAsBoolean();
        backoff.sleepIfIdle(false)) {
      LiveRuntime.rethrowFailure(termination);
      assertThat(Thread.currentThread().isInterrupted()).as("timed out").isFalse();
    }
  }

  @Override
  public void close() {
    node.server().stop();
    waitUntil(termination::isDone);
    LiveRuntime.rethrowFailure(termination);
  }
}

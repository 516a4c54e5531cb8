package walsim.sql.executor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import walsim.engine.ControlFile;
import walsim.engine.EndOfRecoveryInfo;
import walsim.engine.Engine;
import walsim.engine.Session;
import walsim.engine.error.SqlException;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.live.LiveRuntime;
import walsim.engine.runtime.live.OverlayDisk;
import walsim.engine.settings.Settings;
import walsim.engine.type.DataType;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.logical.protocol.Channel;
import walsim.logical.protocol.PublisherConnector;
import walsim.logical.publish.Publisher;
import walsim.logical.subscribe.ReplicationLauncher;
import walsim.primary.Primary;
import walsim.sql.SqlParser;
import walsim.sql.Statement;
import walsim.sql.system.SystemCatalog;
import walsim.wal.Lsn;
import walsim.wal.MemoryWalStore;
import walsim.wal.record.Checkpoint;

/**
 * A primary on the live runtime, with no background threads and no reachable publisher. Its table
 * {@code t} has the rows (1, 10), (2, 20) and (3, 30).
 */
abstract class ExecutorFixture implements NodeServices {
  private final CompletableFuture<Boolean> threadFailure = new CompletableFuture<>();
  private Engine engine;
  private Primary primary;
  private Publisher publisher;
  private ReplicationLauncher launcher;

  /** Makes {@link #getPrimary} return null, which is how an executor detects recovery. */
  boolean inRecovery;

  Runnable onPublisherConnect = () -> {};

  /**
   * The target of the methods that take no executor. It has no listener unless a test replaces it.
   */
  StatementExecutor executor;

  @BeforeEach
  void startPrimary() {
    NodeRuntime runtime = new LiveRuntime(0, threadFailure::completeExceptionally);
    var store = new MemoryWalStore();
    ControlFile control = Primary.createInitialControlFile(store.systemId(), Settings.DEFAULTS);
    Checkpoint checkpoint = control.checkpoint();
    engine = Engine.create(runtime, Settings.DEFAULTS, new OverlayDisk(null));
    engine.procArray().resetXidCounters(checkpoint.nextXid());
    var endOfRecovery =
        new EndOfRecoveryInfo(
            Lsn.NONE, checkpoint.redoLsn(), 1, checkpoint.nextXid(), checkpoint.nextOid());
    primary =
        new Primary(
            engine,
            store,
            engine.createStandbyConnections(List::of),
            control,
            endOfRecovery,
            List.of());
    ConditionVariable activityEvent = runtime.createConditionVariable();
    publisher = new Publisher(engine, store, () -> Lsn.NONE, activityEvent);
    publisher.endRecovery(primary);
    launcher =
        new ReplicationLauncher(
            primary,
            store.systemId(),
            createFailingConnector(activityEvent),
            new SqlColumnEvaluator(SystemCatalog.INSTANCE),
            (_, _, error) -> threadFailure.completeExceptionally(error));
    primary.logEndOfRecovery(false);
    primary.allowWrites();
    executor = createExecutor(openSession());
    executeSql("create table t (id bigint primary key, value bigint)");
    executeSql("insert into t values (1, 10), (2, 20), (3, 30)");
  }

  private PublisherConnector createFailingConnector(ConditionVariable activityEvent) {
    return new PublisherConnector() {
      @Override
      public ConditionVariable remoteActivityEvent() {
        return activityEvent;
      }

      @Override
      public Channel connect(String publisherName) {
        onPublisherConnect.run();
        throw PublisherConnector.createUnreachableError(publisherName + " does not exist");
      }

      @Override
      public Channel connectToUpstream() {
        return connect("upstream");
      }
    };
  }

  @AfterEach
  void closeDisk() {
    engine.disk().close();
    LiveRuntime.rethrowFailure(threadFailure);
  }

  @Override
  public Primary getPrimary() {
    return inRecovery ? null : primary;
  }

  @Override
  public Publisher getPublisher() {
    return publisher;
  }

  @Override
  public ReplicationLauncher getReplicationLauncher() {
    return launcher;
  }

  StatementExecutor createExecutor(Session session) {
    return new StatementExecutor(this, session, StatementListener.NONE, SystemCatalog.INSTANCE);
  }

  Session openSession() {
    return engine.connect("client");
  }

  /** Executes the statements of {@code sql}, and returns the result of the last one. */
  static StatementResult executeSql(StatementExecutor target, String sql) {
    StatementResult result = null;
    for (Statement statement : SqlParser.parse(sql)) {
      result = target.execute(statement);
    }
    return result;
  }

  StatementResult executeSql(String sql) {
    return executeSql(executor, sql);
  }

  /** Returns the text of each value, and null for NULL. */
  static List<List<String>> collectRows(StatementResult result) {
    var rowSet = (StatementResult.RowSet) result;
    var rows = new ArrayList<List<String>>();
    while (rowSet.rows().hasNext()) {
      var texts = new ArrayList<String>();
      for (Datum value : rowSet.rows().next()) {
        DataType type = rowSet.columns().get(texts.size()).type();
        texts.add(value == null ? null : type.formatText(value, TextFormat.DEFAULT));
      }
      rows.add(texts);
    }
    return rows;
  }

  List<List<String>> queryRows(String sql) {
    return collectRows(executeSql(sql));
  }

  /** Returns the values of the first result column. */
  List<String> queryColumn(String sql) {
    return queryRows(sql).stream().map(List::getFirst).toList();
  }

  void assertSqlError(String sql, String expectedSqlState, String expectedMessagePart) {
    assertThatThrownBy(() -> executeSql(sql))
        .hasMessageContaining(expectedMessagePart)
        .isInstanceOfSatisfying(
            SqlException.class,
            error -> assertThat(error.state().code()).isEqualTo(expectedSqlState));
  }
}

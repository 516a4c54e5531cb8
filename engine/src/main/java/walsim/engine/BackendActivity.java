package walsim.engine;

import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.NodeRuntime;

/**
 * What pg_stat_activity shows of a session (PgBackendStatus). The session's thread writes it, and
 * any thread may read it. No access is a scheduling point.
 */
public final class BackendActivity {
  /** The values of the column {@code state}. */
  public enum State {
    ACTIVE("active"),
    IDLE("idle"),
    IDLE_IN_TRANSACTION("idle in transaction"),
    IDLE_IN_FAILED_TRANSACTION("idle in transaction (aborted)");

    private final String label;

    State(String label) {
      this.label = label;
    }

    public String label() {
      return label;
    }
  }

  /** What a process waits for. The lock manager reports the lock waits of sessions. */
  public enum WaitEvent {
    CLIENT_READ("Client", "ClientRead"),
    UPSTREAM_CATCHUP("IPC", "WalReceiverUpstreamCatchup"),
    BUFFER_PIN("BufferPin", "BufferPin"),
    RECOVERY_CONFLICT_LOCK("Lock", "relation"),
    RECOVERY_CONFLICT_SNAPSHOT("IPC", "RecoveryConflictSnapshot"),
    PG_SLEEP("Timeout", "PgSleep"),
    PROMOTE("IPC", "Promote"),
    SLOT_SYNC_RETRY("Activity", "ReplicationSlotsyncMain"),
    STANDBY_CONFIRMATION("Client", "WaitForStandbyConfirmation"),
    WAL_FOR_SLOT("Client", "WalSenderWaitForWAL"),
    SYNC_REP("IPC", "SyncRep"),
    BACKEND_TERMINATION("IPC", "BackendTermination");

    private final String type;
    private final String label;

    WaitEvent(String type, String label) {
      this.type = type;
      this.label = label;
    }

    public String type() {
      return type;
    }

    public String label() {
      return label;
    }
  }

  /**
   * The peer of a connection.
   *
   * @param address the IP address; null for a Unix socket
   * @param port -1 for a Unix socket
   */
  public record Client(String userName, String databaseName, @Nullable String address, int port) {
    static final Client LOCAL = new Client("postgres", "postgres", null, -1);
  }

  /**
   * The latest statement, and the state since {@code stateChange}.
   *
   * @param statementNumber counts the session's statements from 1
   * @param queryStart null before the first statement
   */
  public record Status(
      State state,
      long statementNumber,
      String query,
      @Nullable Instant queryStart,
      Instant stateChange) {}

  private final NodeRuntime runtime;
  private final Instant backendStart;
  private volatile Client client = Client.LOCAL;
  private volatile Status status;
  private volatile @Nullable Instant transactionStart;
  private volatile @Nullable WaitEvent waitEvent;

  /** The conflicts that cancelled or terminated the session. Replaced at each change. */
  private volatile Map<RecoveryConflict, Long> conflictCounts = Map.of();

  BackendActivity(NodeRuntime runtime) {
    this.runtime = runtime;
    this.backendStart = runtime.now();
    this.status = new Status(State.IDLE, 0, "", null, backendStart);
  }

  public Client client() {
    return client;
  }

  public void setClient(Client client) {
    this.client = client;
  }

  public Instant backendStart() {
    return backendStart;
  }

  public Status status() {
    return status;
  }

  /** The value of now(); null outside a transaction. */
  public @Nullable Instant transactionStart() {
    return transactionStart;
  }

  public @Nullable WaitEvent waitEvent() {
    return waitEvent;
  }

  public void setWaitEvent(@Nullable WaitEvent event) {
    waitEvent = event;
  }

  void countConflict(RecoveryConflict conflict) {
    var counts = new EnumMap<RecoveryConflict, Long>(RecoveryConflict.class);
    addConflictCounts(counts);
    counts.merge(conflict, 1L, Long::sum);
    conflictCounts = counts;
  }

  void addConflictCounts(Map<RecoveryConflict, Long> totals) {
    conflictCounts.forEach((conflict, count) -> totals.merge(conflict, count, Long::sum));
  }

  void beginStatement(String query) {
    Instant now = runtime.now();
    status = new Status(State.ACTIVE, status.statementNumber + 1, query, now, now);
  }

  void endStatement(State state) {
    Status last = status;
    status = new Status(state, last.statementNumber, last.query, last.queryStart, runtime.now());
  }

  void beginTransaction() {
    Status current = status;
    transactionStart = current.state == State.ACTIVE ? current.queryStart : runtime.now();
  }

  void endTransaction() {
    transactionStart = null;
  }
}

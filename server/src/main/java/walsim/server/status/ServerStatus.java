package walsim.server.status;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.primary.Primary;
import walsim.server.Server;
import walsim.server.output.Json;
import walsim.server.output.LsnValue;
import walsim.standby.Recovery;
import walsim.standby.StandbyState;
import walsim.wal.InputException;

/**
 * The state of a live node, without its workload and checks.
 *
 * @param replayLsn the replayed LSN during recovery, and the flushed LSN afterwards
 * @param open whether the node accepts queries
 * @param records the count of each record type: replayed if the node started as a standby, and
 *     otherwise written. Null for a node that was killed.
 * @param recordsWritten null until recovery has ended, as are {@code recoveryEndLsn} and {@code
 *     slots}
 * @param lagBytes the distance to the upstream's flushed LSN, or null if it is unknown
 */
public record ServerStatus(
    boolean running,
    NodeRole role,
    String systemId,
    int timeline,
    LsnValue replayLsn,
    LsnValue endLsn,
    StandbyState standbyState,
    boolean open,
    List<LockStatus> locks,
    List<PreparedStatus> prepared,
    @JsonInclude(NON_NULL) @Nullable Map<String, Long> records,
    @JsonInclude(NON_NULL) @Nullable Map<String, Long> recordsWritten,
    @JsonInclude(NON_NULL) @Nullable LsnValue recoveryEndLsn,
    @JsonInclude(NON_NULL) @Nullable List<SlotStatus> slots,
    @JsonInclude(NON_NULL) @Nullable Long lagBytes) {
  /** Completes the error message "FILE does not contain ...". */
  public static final String FILE_DESCRIPTION = "a node's status";

  public static ServerStatus of(Server server, boolean isSubscriber, boolean running) {
    Engine engine = server.engine();
    Recovery recovery = server.recovery();
    Primary primary = server.getPrimary();
    boolean startedAsStandby = server.control().isStandby();
    long lsn = primary == null ? recovery.replayedLsn() : primary.wal().flushedLsn();
    Map<String, Long> written =
        primary == null ? Map.of() : primary.wal().counts().getCountsByName();
    return new ServerStatus(
        running,
        NodeRole.of(isSubscriber, primary == null && startedAsStandby),
        Long.toUnsignedString(server.store().systemId()),
        server.store().history().timeline(),
        new LsnValue(lsn),
        new LsnValue(Math.max(lsn, server.store().flushedLsn())),
        recovery.standby().state(),
        running && engine.sessions().acceptingConnections().isSet(),
        LockStatus.listLocks(engine, recovery.standby()),
        PreparedStatus.listOf(engine.preparedTransactions().list()),
        startedAsStandby ? recovery.counts().getCountsByName() : written,
        primary == null ? null : written,
        primary == null ? null : new LsnValue(recovery.replayedLsn()),
        primary == null ? null : SlotStatus.listLogicalSlots(server.engine()),
        null);
  }

  /** Reads this part of a status document, and skips the other keys. */
  public static ServerStatus read(Path file) {
    ServerStatus status = Json.read(file, ServerStatus.class, FILE_DESCRIPTION);
    if (status == null
        || Stream.of(status.role, status.replayLsn, status.endLsn, status.locks, status.prepared)
            .anyMatch(Objects::isNull)) {
      throw new InputException(file + " does not contain " + FILE_DESCRIPTION);
    }
    return status;
  }

  /** Returns a copy whose lag is the distance from {@code localLsn} to {@code upstreamLsn}. */
  public ServerStatus withLag(long localLsn, long upstreamLsn) {
    return new ServerStatus(
        running,
        role,
        systemId,
        timeline,
        replayLsn,
        endLsn,
        standbyState,
        open,
        locks,
        prepared,
        records,
        recordsWritten,
        recoveryEndLsn,
        slots,
        Math.max(0, upstreamLsn - localLsn));
  }

  /** Returns {@link #records}, or an empty map if it is null. */
  public Map<String, Long> getRecordCounts() {
    return requireNonNullElse(records, Map.of());
  }

  /** Returns {@link #recordsWritten}, or an empty map if it is null. */
  public Map<String, Long> getWrittenRecordCounts() {
    return requireNonNullElse(recordsWritten, Map.of());
  }
}

package walsim.sim;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.check.Violations;
import walsim.check.clientlog.ClientLogEntry;
import walsim.engine.Durability;
import walsim.engine.settings.SynchronousStandbyNames;
import walsim.wal.Lsn;
import walsim.wal.TimelineHistory;
import walsim.wal.WalRecord;
import walsim.wal.Xids;
import walsim.wal.record.TransactionEndRecord;

/**
 * Inspects the WAL of a node's standbys whenever the node acknowledges a synchronous commit. As
 * many standbys as synchronous_standby_names requires must have the commit's record. A promotion of
 * one of those must keep the commit; a promotion of any other standby may lose it. All methods must
 * be called within an inspection or an atomic step.
 */
final class SynchronousCommitCheck {
  static final String NAME = "synchronous-commit-is-replicated";

  /** A base backup gives a node a new {@code wal}, and so a new entry. */
  private record Standby(SimNode node, String applicationName, SimWal wal) {}

  /**
   * A standby's copy of an outcome.
   *
   * @param timeline the timeline of the outcome's record
   * @param powerFailureCount that of {@code wal} if the copy was only written, and -1 if flushed
   */
  private record Copy(
      SimWal wal, ClientLogEntry outcome, int timeline, long endLsn, int powerFailureCount) {
    boolean canBeLostByPowerFailure() {
      return powerFailureCount != -1 && powerFailureCount != wal.powerFailureCount();
    }

    /**
     * Whether the standby followed another node's timeline that forks before the record, as
     * recovery_target_timeline = latest can make it do. The last fork is its own promotion.
     */
    boolean isOnAbandonedTimeline() {
      TimelineHistory history = wal.history();
      List<TimelineHistory.Ancestor> ancestors = history.ancestors();
      return !ancestors.isEmpty()
          && history.truncateToTimeline(ancestors.getLast().timeline()).getEndLsn(timeline)
              < endLsn;
    }
  }

  private final SimNode primary;
  private final List<Standby> standbys = new ArrayList<>();
  private final List<Copy> copies = new ArrayList<>();

  SynchronousCommitCheck(SimNode primary) {
    this.primary = primary;
  }

  void addStandby(SimNode node, String applicationName) {
    var standby = new Standby(node, applicationName, node.wal());
    if (!standbys.contains(standby)) {
      standbys.add(standby);
    }
  }

  /**
   * Checks an outcome that was acknowledged as replicated, and records who has it.
   *
   * @param requestLsn the WAL insert position when the client requested the outcome
   * @param names the value of synchronous_standby_names, or null if it changed during the request
   */
  void checkAcknowledgement(
      ClientLogEntry outcome,
      long requestLsn,
      @Nullable SynchronousStandbyNames names,
      Violations violations) {
    boolean durable = outcome.durability() == Durability.REPLICATED;
    SimWal wal = primary.wal();
    // A scan from the start includes the WAL that a checkpoint has removed during the wait.
    long endLsn =
        wal.scan(
                wal.isRemoved(requestLsn) ? Lsn.NONE : requestLsn,
                record -> record.lsn() < requestLsn || !isOutcomeOf(record, outcome.xid()))
            .lsn();
    int timeline = wal.history().getTimelineAt(endLsn - 1);
    var confirmingNodes = new HashSet<String>();
    for (Standby standby : standbys) {
      if (names != null
          && names.getPriority(standby.applicationName) > 0
          && standby.wal.hasHadRecord(timeline, endLsn, durable)) {
        confirmingNodes.add(standby.node.name());
      }
      if (isFollowing(standby) && standby.wal.getWrittenLsn() >= endLsn) {
        boolean isFlushed = standby.wal.flushedLsn() >= endLsn;
        copies.add(
            new Copy(
                standby.wal,
                outcome,
                timeline,
                endLsn,
                isFlushed ? -1 : standby.wal.powerFailureCount()));
      }
    }
    // A subscriber confirms commits without having their WAL.
    if (names != null
        && confirmingNodes.size() < names.count()
        && !primary.network().hasHadSubscriber()) {
      violations.add(
          NAME,
          "%s acknowledged transaction %s when %s of the %s required standbys had %s its record"
              .formatted(
                  primary.name(),
                  Xids.format(outcome.xid()),
                  confirmingNodes.size(),
                  names.count(),
                  durable ? "flushed" : "written"));
    }
  }

  private boolean isFollowing(Standby standby) {
    return standby.node.upstream() == primary
        && standby.node.wal() == standby.wal
        && standby.node.lineage().generation() == primary.lineage().generation()
        && !standby.node.lineage().hasDivergedFromUpstream();
  }

  private static boolean isOutcomeOf(WalRecord record, int xid) {
    return switch (record.type()) {
      case PREPARE -> record.xid() == xid;
      case COMMIT, COMMIT_PREPARED, ABORT_PREPARED -> TransactionEndRecord.of(record).xid() == xid;
      default -> false;
    };
  }

  /** Returns the names of the standbys that had {@code outcome} at its acknowledgement. */
  List<String> listStandbysWithCopy(ClientLogEntry outcome) {
    return copies.stream()
        .filter(copy -> copy.outcome.equals(outcome))
        .map(copy -> copy.wal.name())
        .toList();
  }

  /** Whether {@code wal} had {@code outcome} at its acknowledgement, and cannot have lost it. */
  boolean mustContain(SimWal wal, ClientLogEntry outcome) {
    return copies.stream()
        .anyMatch(copy ->
            copy.wal == wal
                && copy.outcome.equals(outcome)
                && !copy.canBeLostByPowerFailure()
                && !copy.isOnAbandonedTimeline());
  }
}

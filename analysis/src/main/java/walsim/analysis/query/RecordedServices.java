package walsim.analysis.query;

import static walsim.sql.SqlErrors.createUnsupportedError;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import walsim.analysis.replay.RecordedCluster;
import walsim.cluster.catalog.ClusterCatalog;
import walsim.cluster.catalog.DatabaseCatalog;
import walsim.cluster.catalog.Relation;
import walsim.cluster.catalog.RelationKind;
import walsim.engine.Transaction;
import walsim.engine.recovery.ArchiverStatistics;
import walsim.engine.recovery.RecoveryControl;
import walsim.engine.type.TextFormat;
import walsim.logical.publish.Publisher;
import walsim.logical.subscribe.ReplicationLauncher;
import walsim.primary.Primary;
import walsim.sql.executor.NodeServices;
import walsim.sql.executor.RelationInfo;
import walsim.sql.query.QueryCatalog;

/** What the statements of one session need of a replayed cluster. For that session's thread. */
final class RecordedServices implements NodeServices {
  private final RecordedCluster cluster;
  private final BooleanSupplier hasReplayEnded;

  /** Cached once replay has ended, since nothing can invalidate it. */
  private @Nullable ClusterCatalog finalCatalog;

  RecordedServices(RecordedCluster cluster, BooleanSupplier hasReplayEnded) {
    this.cluster = cluster;
    this.hasReplayEnded = hasReplayEnded;
  }

  SessionCatalog openCatalog(Transaction transaction, ZoneId timeZone) {
    if (finalCatalog == null && hasReplayEnded.getAsBoolean()) {
      finalCatalog = new ClusterCatalog(cluster.engine(), cluster.takeSnapshot());
    }
    return new SessionCatalog(cluster, transaction, finalCatalog, timeZone);
  }

  @Override
  public QueryCatalog openExternalCatalog(Transaction transaction, TextFormat sessionFormat) {
    return openCatalog(transaction, sessionFormat.timeZone());
  }

  @Override
  public List<RelationInfo> listRelations(Transaction transaction) {
    DatabaseCatalog catalog = openCatalog(transaction, ZoneOffset.UTC).getDatabase().catalog();
    return catalog.listRelations().stream()
        .map(relation ->
            new RelationInfo(
                relation.oid(),
                relation.schema(),
                relation.name(),
                relation.kind().code(),
                relation.kind() == RelationKind.INDEX
                    ? catalog.findOwner(relation).map(Relation::oid).orElse(0)
                    : 0,
                relation.locator()))
        .toList();
  }

  @Override
  public @Nullable Primary getPrimary() {
    return null;
  }

  @Override
  public Publisher getPublisher() {
    throw createUnsupportedError("replication slots in a replay");
  }

  @Override
  public ReplicationLauncher getReplicationLauncher() {
    throw createUnsupportedError("subscriptions in a replay");
  }

  @Override
  public RecoveryControl getRecoveryControl() {
    return new ReplayPosition(cluster);
  }

  /** Reports the position of a replay, which only its command line controls. */
  private record ReplayPosition(RecordedCluster cluster) implements RecoveryControl {
    @Override
    public boolean setPaused(boolean paused) {
      throw createUnsupportedError("pausing or resuming a replay");
    }

    @Override
    public PauseState getPauseState() {
      return PauseState.NOT_PAUSED;
    }

    @Override
    public boolean hasStartedAsStandby() {
      return true;
    }

    @Override
    public long getReceivedLsn() {
      return 0;
    }

    @Override
    public long getReplayedLsn() {
      return cluster.recovery().replayedLsn();
    }

    @Override
    public OptionalLong getLastTransactionTimestamp() {
      return cluster.recovery().getLastTransactionTimestamp();
    }

    @Override
    public void promote() {
      throw createUnsupportedError("promoting a replay");
    }

    @Override
    public boolean isPromotionRequested() {
      return false;
    }

    @Override
    public ArchiverStatistics getArchiverStatistics() {
      throw createUnsupportedError("archiver statistics in a replay");
    }
  }
}

package walsim.analysis.replay;

import java.nio.file.Path;
import walsim.analysis.forecast.CatalogNameRecorder;
import walsim.analysis.forecast.RelationNames;
import walsim.wal.ReadableWal;
import walsim.wal.WalRecord;
import walsim.wal.range.RecoveryTarget;

/** Feeds a {@link CatalogNameRecorder} from the replay of a base. */
public final class ConflictNameReplay implements ReplayObserver {
  private final RecordedCluster cluster;
  private final CatalogNameRecorder recorder;

  /** {@code cluster} must have a catalog. */
  ConflictNameReplay(RecordedCluster cluster, RelationNames names) {
    this.cluster = cluster;
    this.recorder = new CatalogNameRecorder(names, cluster::catalog);
  }

  /**
   * Replays only the catalogs up to {@code target}, adds their names to {@code names}, and returns
   * the base's start LSN.
   */
  public static long recordNames(
      ReadableWal wal, Path base, RecoveryTarget target, RelationNames names) {
    try (RecordedCluster cluster = RecordedCluster.open(wal, base)) {
      if (cluster.hasCatalog()) {
        var observer = new ConflictNameReplay(cluster, names);
        cluster.restrictRedo(_ -> false);
        cluster.addObserver(observer);

        observer.recorder.recordAll(cluster.replay(target).lsn());
      }
      return cluster.start().lsn();
    }
  }

  @Override
  public void onConsistencyReached(long lsn) {
    recorder.recordAll(lsn);
  }

  @Override
  public void onRecordStart(WalRecord record) {
    recorder.observeRecord(record, cluster.recovery().nextXid());
  }
}

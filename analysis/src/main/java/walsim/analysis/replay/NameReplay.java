package walsim.analysis.replay;

import walsim.analysis.names.CatalogNameLookup;
import walsim.analysis.names.NameHistory;
import walsim.analysis.names.NameRecorder;
import walsim.wal.WalRecord;
import walsim.wal.range.RecoveryTarget;

/** Records a {@link NameHistory} while a cluster is replayed. */
public final class NameReplay implements ReplayObserver {
  private final NameRecorder recorder;

  private NameReplay(RecordedCluster cluster) {
    this.recorder = new NameRecorder(createLookup(cluster));
  }

  /** Observes the replay of {@code cluster}, which has not begun, and which has a catalog. */
  public static NameReplay attachTo(RecordedCluster cluster) {
    var observer = new NameReplay(cluster);
    cluster.addObserver(observer);
    return observer;
  }

  /** Replays only the catalog of {@code cluster}. */
  public static NameHistory readNames(RecordedCluster cluster, RecoveryTarget target) {
    cluster.restrictRedo(_ -> false);
    NameReplay observer = attachTo(cluster);
    cluster.replayInParallel(target);
    return observer.finishHistory();
  }

  public static CatalogNameLookup createLookup(RecordedCluster cluster) {
    return new CatalogNameLookup(cluster::getWriterCatalog, cluster::catalog);
  }

  /** Must be called after the replay, while the cluster is open. */
  public NameHistory finishHistory() {
    return recorder.finishHistory();
  }

  @Override
  public void onRecordStart(WalRecord record) {
    recorder.observeRecord(record);
  }

  @Override
  public void onConsistencyReached(long lsn) {
    recorder.retryLookups();
  }
}

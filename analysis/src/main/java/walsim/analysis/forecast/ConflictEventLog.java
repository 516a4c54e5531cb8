package walsim.analysis.forecast;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.live.OverlayDisk;
import walsim.engine.runtime.live.SingleThreadedRuntime;
import walsim.engine.settings.Settings;
import walsim.standby.Recovery;
import walsim.standby.RecoveryListener;
import walsim.standby.RecoveryStart;
import walsim.standby.StandbyState;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.RelFileLocator;
import walsim.wal.WalEnd;
import walsim.wal.WalRecord;

/**
 * The events in recorded WAL that can conflict with standby queries.
 *
 * @param events the events in LSN order, without the cleanup locks
 * @param cleanupCounts the number of records with a snapshot conflict horizon, by file
 * @param slotConflicts those of these records that invalidate logical slots
 * @param states the standby's state from each LSN on
 * @param hotStandbyStartLsn the record after which hot standby accepts queries, or {@link Lsn#NONE}
 */
public record ConflictEventLog(
    List<ConflictEvent> events,
    Map<RelFileLocator, SnapshotConflictFilter.RelationCount> cleanupCounts,
    Map<RelFileLocator, SnapshotConflictFilter.SlotConflicts> slotConflicts,
    CleanupLockCollector cleanupLocks,
    WalClock clock,
    XminHistory xmins,
    NavigableMap<Long, StandbyState> states,
    long firstLsn,
    WalEnd end,
    long hotStandbyStartLsn) {

  /** Receives each record before its redo, with the standby's state at that point. */
  public interface RecordObserver {
    void observeRecord(WalRecord record, Engine engine, Recovery recovery);
  }

  public long endLsn() {
    return end.lsn();
  }

  /** Returns the batches in LSN order. */
  public List<ConflictEvent.CleanupLockBatch> getCleanupLockBatches() {
    return cleanupLocks.getBatches();
  }

  /** Returns the OIDs of the databases that have an event; 0 represents the shared relations. */
  Set<Integer> collectDatabases() {
    return Stream.concat(
            events.stream().map(ConflictEvent::database),
            cleanupLocks.getRecordCounts().keySet().stream().map(RelFileLocator::database))
        .collect(Collectors.toSet());
  }

  /**
   * Reads {@code wal} once, without page redo. The limits in {@code settings} must not be lower
   * than the primary's.
   */
  public static ConflictEventLog read(ReadableWal wal, Settings settings) {
    return read(wal, settings, Lsn.NONE, null);
  }

  /** Starts at {@code fromLsn}, or at the oldest record if that is {@link Lsn#NONE}. */
  public static ConflictEventLog read(
      ReadableWal wal, Settings settings, long fromLsn, @Nullable RecordObserver observer) {
    try (Disk disk = new OverlayDisk(null)) {
      Engine engine = Engine.create(new SingleThreadedRuntime(), settings, disk, wal.version());
      return new Loader(engine, wal, fromLsn, observer).loadEvents();
    }
  }

  private static final class Loader implements RecoveryListener {
    private final Engine engine;
    private final Recovery recovery;
    private final ConflictEventCollector collector;

    private final @Nullable RecordObserver observer;

    Loader(Engine engine, ReadableWal wal, long fromLsn, @Nullable RecordObserver observer) {
      this.observer = observer;
      this.engine = engine;
      this.recovery = new Recovery(engine, wal, RecoveryStart.withoutFiles(fromLsn), this);
      this.collector = new ConflictEventCollector(engine, recovery);
    }

    ConflictEventLog loadEvents() {
      return collector.buildEventLog(recovery.replayWithoutPages());
    }

    @Override
    public void onRecordStart(WalRecord record) {
      collector.observeRecord(record);
      if (observer != null) {
        observer.observeRecord(record, engine, recovery);
      }
    }

    @Override
    public void onRunningXactsReplayed() {
      engine.subtransactions().removeBefore(engine.procArray().computeHorizon());
    }

    @Override
    public void onInconsistentPage(String message) {
      throw new IllegalStateException(
          "page inconsistency reported although page redo is off: " + message);
    }
  }
}

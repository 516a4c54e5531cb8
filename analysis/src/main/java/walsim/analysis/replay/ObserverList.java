package walsim.analysis.replay;

import java.util.Arrays;
import walsim.standby.RecoveryListener;
import walsim.wal.WalBatch;
import walsim.wal.WalRecord;

/** Passes recovery events on to observers, in the order in which they were added. */
class ObserverList implements RecoveryListener {
  private ReplayObserver[] observers = {};

  final void addObserver(ReplayObserver observer) {
    observers = Arrays.copyOf(observers, observers.length + 1);
    observers[observers.length - 1] = observer;
  }

  @Override
  public void onBatchStart(WalBatch batch) {
    for (ReplayObserver observer : observers) {
      observer.onBatchStart(batch);
    }
  }

  @Override
  public void onRecordStart(WalRecord record) {
    for (ReplayObserver observer : observers) {
      observer.onRecordStart(record);
    }
  }

  @Override
  public void onPageChange(WalRecord record) {
    for (ReplayObserver observer : observers) {
      observer.onPageChange(record);
    }
  }

  @Override
  public void onRecordEnd(WalRecord record) {
    for (ReplayObserver observer : observers) {
      observer.onRecordEnd(record);
    }
  }

  @Override
  public void onConsistencyReached(long lsn) {
    for (ReplayObserver observer : observers) {
      observer.onConsistencyReached(lsn);
    }
  }

  @Override
  public void onInconsistentPage(String message) {
    for (ReplayObserver observer : observers) {
      observer.onInconsistentPage(message);
    }
  }

  @Override
  public void onIdle() {
    for (ReplayObserver observer : observers) {
      observer.onIdle();
    }
  }
}

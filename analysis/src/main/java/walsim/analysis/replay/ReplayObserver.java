package walsim.analysis.replay;

import walsim.standby.RecoveryListener;

/**
 * Receives the events of a {@link RecordedCluster}'s replay, on the thread that runs it. In {@link
 * #onRecordStart} and {@link #onRecordEnd}, pages and the catalog may be read: they are as of just
 * before and just after the record.
 */
public interface ReplayObserver extends RecoveryListener {
  @Override
  default void onInconsistentPage(String message) {}
}

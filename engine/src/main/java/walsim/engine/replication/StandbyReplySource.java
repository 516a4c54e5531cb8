package walsim.engine.replication;

import java.util.List;

/** An upstream's end of the connections of its standbys. Not thread-safe. */
public interface StandbyReplySource {
  /** Returns the latest status of each connected standby, in a stable order. */
  List<StandbyStatus> poll();

  /** Whether a reply may follow a flush, so that it is useful to poll more often after one. */
  default boolean expectsReplies() {
    return true;
  }

  /** Responds to a standby that names a slot. Does nothing if the connection has ended. */
  default void sendAdmission(String connectionId, SlotAdmission admission) {}

  /** Called on any thread when a sender is terminated. Its standby then connects again. */
  default void reportTermination(String connectionId) {}
}

package walsim.sim;

import java.util.ArrayList;
import java.util.List;
import walsim.engine.replication.SlotAdmission;
import walsim.engine.replication.StandbyReplySource;
import walsim.engine.replication.StandbyStatus;
import walsim.engine.runtime.SharedLong;
import walsim.wal.Lsn;

/** The upstream end of the {@link SimWalStream}s of a simulated node's standbys. */
final class SimWalSender implements StandbyReplySource {
  private final SimulationContext context;
  private final SimNode node;
  private final SharedLong sentLsn;

  SimWalSender(SimulationContext context, SimNode node) {
    this.context = context;
    this.node = node;
    this.sentLsn = context.runtime().createSharedLong(Lsn.NONE);
  }

  long getSentLsn() {
    return sentLsn.get();
  }

  void sendWal(long lsn) {
    sentLsn.set(lsn);
    listStandbyStreams().forEach(stream -> stream.deliverWal(lsn));
    node.network().remoteActivityEvent().signal();
    NodeIncarnation current = context.getScheduler().inspect(node::currentIncarnation);
    if (current != null && current.server().archiver() != null) {
      node.remoteActivityEvent().signal();
    }
  }

  @Override
  public List<StandbyStatus> poll() {
    var statuses = new ArrayList<StandbyStatus>(1);
    for (SimWalStream stream : listStandbyStreams()) {
      StandbyStatus status = stream.getDeliveredStatus();
      if (status != null) {
        statuses.add(status);
        if (!status.slotName().isEmpty()) {
          node.network()
              .failoverSlotCheck()
              .recordPosition(status.slotName(), status.reply().flushedLsn());
        }
      }
    }
    return statuses;
  }

  @Override
  public void sendAdmission(String connectionId, SlotAdmission admission) {
    listStandbyStreams().forEach(stream -> stream.deliverAdmission(connectionId, admission));
  }

  @Override
  public void reportTermination(String connectionId) {
    context.runInspection(() ->
        listStandbyStreams().stream()
            .filter(stream -> stream.hasConnection(connectionId))
            .forEach(SimWalStream::markAsLost));
  }

  /** Called within the atomic step in which the node exits. */
  void dropConnections() {
    listStandbyStreams().forEach(SimWalStream::markAsLost);
  }

  /** Keeps what a connected standby without a slot has not flushed yet, as a socket would. */
  void removeWalBefore(long lsn) {
    long requiredLsn = lsn;
    for (StandbyStatus status : poll()) {
      if (status.slotName().isEmpty()) {
        requiredLsn = Math.min(requiredLsn, status.reply().flushedLsn());
      }
    }
    node.wal().removeBefore(requiredLsn);
  }

  private List<SimWalStream> listStandbyStreams() {
    var streams = new ArrayList<SimWalStream>(1);
    for (SimNode other : context.nodes()) {
      SimWalStream stream = other.upstream() == node ? other.getWalStream() : null;
      if (stream != null) {
        streams.add(stream);
      }
    }
    return streams;
  }
}

package walsim.sim;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import walsim.engine.replication.LogicalSlot;
import walsim.engine.replication.SlotState;
import walsim.engine.settings.Settings;
import walsim.logical.protocol.LogicalMessage;
import walsim.wal.Lsn;

/**
 * Passes the messages of one logical replication connection to the publisher's {@link
 * FailoverSlotCheck} and the subscriber's {@link ReceivedWal}. No method is a scheduling point.
 */
final class ConnectionObserver {
  private final SimulationContext context;
  private final NodeIncarnation publisher;
  private final ReceivedWal receivedWal;
  private String slotName = "";

  /** The settings at the start of the stream. Null unless a primary streams a failover slot. */
  private @Nullable Settings streamSettings;

  ConnectionObserver(
      SimulationContext context, NodeIncarnation publisher, ReceivedWal receivedWal) {
    this.context = context;
    this.publisher = publisher;
    this.receivedWal = receivedWal;
  }

  void observeRequest(LogicalMessage request) {
    if (request instanceof LogicalMessage.StartStream start) {
      context.runInspection(() -> recordStreamStart(start.slot()));
    }
  }

  private void recordStreamStart(String name) {
    slotName = name;
    streamSettings =
        publisher.primary() != null && isFailoverSlot() ? publisher.engine().settings() : null;
  }

  private boolean isFailoverSlot() {
    return publisher.engine().slots().find(slotName).map(SlotState::slot).orElse(null)
            instanceof LogicalSlot slot
        && slot.isFailover();
  }

  void observeResponse(LogicalMessage response) {
    if (response instanceof LogicalMessage.Keepalive keepalive) {
      recordLsn(keepalive.lsn());
    } else if (response instanceof LogicalMessage.Done done) {
      recordLsn(done.lsn());
    } else if (response instanceof LogicalMessage.Commit commit) {
      observeTransactionEnd(commit.endLsn());
    } else if (response instanceof LogicalMessage.Prepared step) {
      observeTransactionEnd(step.endLsn());
    } else if (response instanceof LogicalMessage.RollbackPrepared rollback) {
      observeTransactionEnd(rollback.endLsn());
    }
  }

  /** Skips the check after a reload, since the sender may have read either setting. */
  @SuppressWarnings("ReferenceEquality") // Each reload creates an instance.
  private void observeTransactionEnd(long endLsn) {
    recordLsn(endLsn);
    if (streamSettings != null) {
      context.runInspection(() -> {
        if (publisher.engine().settings() == streamSettings && isFailoverSlot()) {
          publisher
              .node()
              .network()
              .failoverSlotCheck()
              .checkTransaction(slotName, endLsn, streamSettings, context.violations());
        }
      });
    }
  }

  private void recordLsn(long lsn) {
    if (lsn != Lsn.NONE) {
      receivedWal.record(requireNonNull(publisher.node().lineage().generation()), lsn);
    }
  }
}

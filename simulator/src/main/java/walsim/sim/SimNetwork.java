package walsim.sim;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.ConditionVariable;
import walsim.logical.protocol.Channel;
import walsim.logical.protocol.PublisherConnector;

/** A simulated node's logical replication connections. Each closes when either node exits. */
final class SimNetwork implements PublisherConnector {
  private final SimulationContext context;
  private final SimNode node;
  private final ConditionVariable remoteActivityEvent;
  private final List<SimChannel> outgoingChannels = new ArrayList<>();
  private final List<SimChannel> incomingChannels = new ArrayList<>();
  private final ReceivedWal receivedWal = new ReceivedWal();
  private final FailoverSlotCheck failoverSlotCheck = new FailoverSlotCheck();

  SimNetwork(SimulationContext context, SimNode node) {
    this.context = context;
    this.node = node;
    this.remoteActivityEvent = context.runtime().createConditionVariable();
  }

  @Override
  public ConditionVariable remoteActivityEvent() {
    return remoteActivityEvent;
  }

  @Override
  public Channel connect(String publisher) {
    return connectTo(context.getNode(publisher));
  }

  @Override
  public Channel connectToUpstream() {
    SimNode upstream = node.upstream();
    if (upstream == null) {
      throw PublisherConnector.createUnreachableError(node.name() + " follows no other node");
    }
    return connectTo(upstream);
  }

  private Channel connectTo(SimNode publisherNode) {
    // The only scheduling point here. Whatever else could change the result is a global step.
    publisherNode.currentIncarnation();
    return context.getScheduler().inspect(() -> connect(publisherNode));
  }

  private Channel connect(SimNode publisher) {
    String unreachableReason = getUnreachableReason(publisher);
    if (unreachableReason != null) {
      throw PublisherConnector.createUnreachableError(unreachableReason);
    }
    NodeIncarnation incarnation = requireNonNull(publisher.currentIncarnation());
    var channel =
        new SimChannel(
            context.runtime(),
            remoteActivityEvent,
            publisher.network().remoteActivityEvent,
            new ConnectionObserver(context, incarnation, receivedWal));
    registerChannel(outgoingChannels, channel);
    registerChannel(publisher.network().incomingChannels, channel);
    incarnation.server().replication().publisher().accept(channel.createPeerEnd());
    return channel;
  }

  /** Returns why {@code publisher} is unreachable, or null. Must be called within an inspection. */
  @Nullable String getUnreachableReason(SimNode publisher) {
    NodeIncarnation incarnation = publisher.currentIncarnation();
    if (incarnation == null || incarnation.isStopping()) {
      return publisher.name() + " is down";
    }
    if (incarnation.primary() == null && !incarnation.server().isAcceptingSubscribers()) {
      return publisher.name() + " is starting up";
    }
    return node.isConnected() ? null : node.name() + " is disconnected";
  }

  private static void registerChannel(List<SimChannel> channels, SimChannel channel) {
    channels.removeIf(SimChannel::isClosed);
    channels.add(channel);
  }

  ReceivedWal receivedWal() {
    return receivedWal;
  }

  FailoverSlotCheck failoverSlotCheck() {
    return failoverSlotCheck;
  }

  boolean hasHadSubscriber() {
    return !incomingChannels.isEmpty();
  }

  /** Closes the outgoing connections. Must be called within an atomic step. */
  void closeOutgoingChannels() {
    outgoingChannels.forEach(SimChannel::closeBothEnds);
  }

  /** Closes the outgoing and incoming connections. Must be called within an atomic step. */
  void closeAllChannels() {
    closeOutgoingChannels();
    incomingChannels.forEach(SimChannel::closeBothEnds);
    remoteActivityEvent.signal();
  }
}

package walsim.sim;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import walsim.check.ErrorCheck;
import walsim.check.SlotCheck;
import walsim.engine.BackendActivity.WaitEvent;
import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.catalog.Publication;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.replication.LogicalSlot;
import walsim.engine.replication.SlotState;
import walsim.logical.protocol.LogicalMessage;
import walsim.logical.publish.Publisher;
import walsim.logical.publish.SlotCommands;
import walsim.logical.publish.SlotRead;
import walsim.scenario.Action;
import walsim.scenario.Outcome;
import walsim.scenario.SlotRows;
import walsim.wal.Lsn;

/**
 * Executes a {@code changes} step: reads a slot in a new session, and checks the decoded messages.
 */
final class SlotReader {
  private final SimulationContext context;
  private final SimNode node;
  private final Action.Changes step;

  SlotReader(SimulationContext context, Action.Changes step) {
    this.context = context;
    this.node = context.getNode(step.subject());
    this.step = step;
  }

  void start(Consumer<Outcome> onCompletion) {
    NodeIncarnation incarnation = node.currentIncarnation();
    if (incarnation == null || incarnation.isStopping()) {
      onCompletion.accept(Outcome.ofFailure(node.exitStatus().createConnectionRefusedError()));
      return;
    }
    incarnation.runClient(
        "reader of " + step.slot(),
        step,
        () -> readInNewSession(incarnation),
        onCompletion,
        () ->
            onCompletion.accept(Outcome.ofFailure(node.exitStatus().createConnectionLostError())));
  }

  /** Describes the wait of the slot's reader for standbys. Call within an inspection. */
  Optional<String> findWaitReason() {
    return Optional.ofNullable(node.currentIncarnation())
        .filter(incarnation -> incarnation.hasWaitingSession(WaitEvent.STANDBY_CONFIRMATION))
        .map(_ -> "for the standbys of synchronized_standby_slots");
  }

  private Outcome readInNewSession(NodeIncarnation incarnation) {
    try (Session session = incarnation.engine().connect("reader of " + step.slot())) {
      return SlotRows.of(
          session.runQuery(transaction -> readAndCheckMessages(incarnation, transaction)));
    } catch (SqlException error) {
      context.runInspection(() ->
          ErrorCheck.checkError(
              "the reader of slot \"" + step.slot() + "\"", error, context.violations()));
      return Outcome.ofFailure(
          error.state() == SqlState.ADMIN_SHUTDOWN
              ? node.exitStatus().createConnectionLostError()
              : error);
    }
  }

  /**
   * A copy of a primary's slot is checked from its confirmed LSN on, once the node is promoted. The
   * history does not tell which prepares the original has yielded, so a two-phase copy is not.
   */
  private Optional<SlotCheck> findSlotCheck(NodeIncarnation incarnation) {
    if (incarnation.primary() != null
        && incarnation.engine().slots().find(step.slot()).map(SlotState::slot).orElse(null)
            instanceof LogicalSlot slot
        && slot.isSynced()
        && !slot.isTwoPhase()) {
      node.slotChecks()
          .computeIfAbsent(
              slot.name(), name -> new SlotCheck(name, false, Lsn.NONE, slot.confirmedLsn()));
    }
    return Optional.ofNullable(node.slotChecks().get(step.slot()));
  }

  private List<LogicalMessage> readAndCheckMessages(
      NodeIncarnation incarnation, Transaction transaction) {
    Publisher publisher = incarnation.server().replication().publisher();
    List<String> publications =
        step.publications().isEmpty()
            ? transaction
                .getCatalogSnapshot()
                .streamEntries(Publication.class)
                .map(Publication::name)
                .sorted()
                .toList()
            : step.publications();
    Optional<SlotCheck.PendingRead> check =
        context
            .getScheduler()
            .inspect(() ->
                findSlotCheck(incarnation)
                    .filter(_ ->
                        !context
                            .history()
                            .isSubscriber(incarnation.createNodeView().walGeneration()))
                    .map(slot ->
                        slot.beginRead(
                            context.history(),
                            incarnation.createNodeView(),
                            publisher.getDecodableLsn(),
                            publications)));
    context.runInspection(() -> context.history().recordSlotAccess(step.slot()));
    var messages = new ArrayList<LogicalMessage>();
    SlotCommands.DecodedRange range;
    try {
      range =
          publisher
              .slotCommands()
              .readSlot(
                  transaction.backend(),
                  step.slot(),
                  SlotRead.ofPublications(publications, messages::add));
    } catch (SqlException error) {
      check.ifPresent(SlotCheck.PendingRead::recordFailure);
      throw error;
    }
    context.runInspection(() ->
        check.ifPresent(read ->
            read.checkMessages(
                context.history(),
                incarnation.createNodeView(),
                Math.max(range.endLsn(), incarnation.getWalEndLsn()),
                range,
                messages,
                context.violations())));
    return messages;
  }
}

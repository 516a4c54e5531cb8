package walsim.check;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import walsim.check.clientlog.ClientLogEntry;
import walsim.logical.protocol.LogicalMessage;
import walsim.logical.publish.SlotCommands;
import walsim.wal.Lsn;
import walsim.wal.Xids;

/** Checks the messages of one read of a slot, and updates the state of its {@link SlotCheck}. */
final class SlotReadCheck {
  private record ExpectedChange(
      DecodedChange change, String table, PublishedChanges.Expectation expectation) {
    @Override
    public String toString() {
      return change + " in \"" + table + "\"";
    }
  }

  private final SlotCheck slot;
  private final PublishedChanges publishedChanges;
  private final DecodingModel decodingModel;
  private final long endLsn;
  private final Violations violations;
  private final Map<Integer, List<History.Change>> changesByXid = new HashMap<>();

  /** The lower bound of the LSN of the last commit that the slot has yielded. */
  private long lastCommitMinLsn;

  SlotReadCheck(
      SlotCheck slot,
      History history,
      NodeView node,
      List<String> publications,
      SlotCommands.DecodedRange range,
      Violations violations) {
    this.slot = slot;
    this.publishedChanges = new PublishedChanges(history, node, publications);
    this.decodingModel = new DecodingModel(slot, history, node, publishedChanges, range.startLsn());
    this.endLsn = range.endLsn();
    this.violations = violations;
    for (History.TransactionEnd step : slot.yielded.keySet()) {
      long from = publishedChanges.getLsnRange(step.writer(), step.outcome()).minLsn();
      if (step.outcome() == ClientLogEntry.Kind.COMMITTED) {
        lastCommitMinLsn = Math.max(lastCommitMinLsn, from);
      }
    }
    for (History.Change change : history.changes()) {
      if (node.containsChange(change)) {
        changesByXid.computeIfAbsent(change.writer().xid(), _ -> new ArrayList<>()).add(change);
      }
    }
  }

  void checkMessages(List<LogicalMessage> messages) {
    var items = new ArrayList<DecodedChange>();
    int xid = Xids.NONE;
    for (LogicalMessage message : messages) {
      switch (message) {
        case LogicalMessage.RowChange row -> items.add(DecodedChange.of(row));
        case LogicalMessage.Truncate truncate ->
            items.add(DecodedChange.ofTruncation(truncate.relation()));
        case LogicalMessage.Begin begin -> xid = begin.xid();
        case LogicalMessage.Commit _ -> {
          checkTransaction(xid, ClientLogEntry.Kind.COMMITTED, items);
          items.clear();
        }
        case LogicalMessage.Prepared prepared -> {
          switch (prepared.step()) {
            case BEGIN_PREPARE -> {}
            case PREPARE -> {
              checkTransaction(prepared.xid(), ClientLogEntry.Kind.PREPARED, items);
              items.clear();
            }
            case COMMIT_PREPARED ->
                checkPreparedOutcome(prepared.xid(), ClientLogEntry.Kind.COMMITTED);
          }
        }
        case LogicalMessage.RollbackPrepared rollback ->
            checkPreparedOutcome(rollback.xid(), ClientLogEntry.Kind.ROLLED_BACK);
        case LogicalMessage.Relation _,
            LogicalMessage.Keepalive _,
            LogicalMessage.Feedback _,
            LogicalMessage.Done _,
            LogicalMessage.Failure _,
            LogicalMessage.FailoverSlot _,
            LogicalMessage.SessionRequest _,
            LogicalMessage.StartStream _ -> {}
      }
    }
  }

  private void checkTransaction(int xid, ClientLogEntry.Kind outcome, List<DecodedChange> items) {
    Optional<History.TransactionInfo> writer = recordTransactionEnd(xid, outcome);
    if (writer.isEmpty() && !items.isEmpty()) {
      reportViolation(
          "yields changes of transaction " + Xids.format(xid) + ", which made no changes");
    }
    writer.ifPresent(known -> matchChanges(known, listExpectedChanges(known), items));
  }

  private void checkPreparedOutcome(int xid, ClientLogEntry.Kind outcome) {
    recordTransactionEnd(xid, outcome)
        .filter(writer ->
            outcome == ClientLogEntry.Kind.COMMITTED
                && !slot.yielded.containsKey(
                    new History.TransactionEnd(writer, ClientLogEntry.Kind.PREPARED))
                && !slot.consumed.containsKey(
                    new History.TransactionEnd(writer, ClientLogEntry.Kind.PREPARED)))
        .ifPresent(writer ->
            reportViolation(
                "yields COMMIT PREPARED of " + writer.describe() + " without its PREPARE"));
  }

  /**
   * Records that the slot yielded {@code outcome} for {@code xid}, and checks for duplicates and
   * order. Returns the transaction, or empty if it changed no table.
   */
  private Optional<History.TransactionInfo> recordTransactionEnd(
      int xid, ClientLogEntry.Kind outcome) {
    Optional<History.TransactionInfo> known =
        Optional.ofNullable(changesByXid.get(xid)).map(all -> all.get(0).writer());
    known.ifPresent(writer -> {
      PublishedChanges.LsnRange span = publishedChanges.getLsnRange(writer, outcome);
      boolean commit = outcome == ClientLogEntry.Kind.COMMITTED;
      if (slot.yielded.putIfAbsent(new History.TransactionEnd(writer, outcome), endLsn) != null) {
        reportViolation("yields " + writer.describe() + " twice");
      } else if (span.minLsn() == Lsn.MAX) {
        reportViolation(
            "yields " + writer.describe() + " with an outcome that no client requested");
      } else if (commit
          && span.maxLsn() <= Math.max(slot.creationRange.minLsn(), lastCommitMinLsn)) {
        reportViolation("yields " + writer.describe() + " out of commit order");
      }
      if (commit) {
        lastCommitMinLsn = Math.max(lastCommitMinLsn, span.minLsn());
      }
    });
    return known;
  }

  void checkNotRequired(History.TransactionEnd step) {
    List<History.Change> changes = changesByXid.get(step.writer().xid());
    if (changes == null || !changes.get(0).writer().equals(step.writer())) {
      return;
    }
    if (step.outcome() != ClientLogEntry.Kind.PREPARED
        && slot.yielded.containsKey(
            new History.TransactionEnd(step.writer(), ClientLogEntry.Kind.PREPARED))) {
      reportViolation("never yields the outcome of prepared " + step.writer().describe());
    } else if (publishedChanges.getLsnRange(step.writer(), step.outcome()).minLsn()
            >= slot.creationRange.maxLsn()
        && (step.outcome() == ClientLogEntry.Kind.COMMITTED
            || (step.outcome() == ClientLogEntry.Kind.PREPARED && slot.twoPhase))) {
      matchChanges(step.writer(), listExpectedChanges(step.writer()), List.of());
    }
  }

  /** Whether this read may have decoded the commit {@code step} without yielding a message. */
  boolean mayYieldNothing(History.TransactionEnd step) {
    return step.outcome() == ClientLogEntry.Kind.COMMITTED
        && !slot.yielded.containsKey(
            new History.TransactionEnd(step.writer(), ClientLogEntry.Kind.PREPARED))
        && listExpectedChanges(step.writer()).stream()
            .noneMatch(change -> change.expectation == PublishedChanges.Expectation.MUST);
  }

  private List<ExpectedChange> listExpectedChanges(History.TransactionInfo writer) {
    var expected = new ArrayList<ExpectedChange>();
    for (History.Change change : changesByXid.getOrDefault(writer.xid(), List.of())) {
      PublishedChanges.Expectation expectation = decodingModel.predictChange(change);
      if (expectation != PublishedChanges.Expectation.NEVER) {
        DecodedChange.listExpected(change)
            .forEach(
                item -> expected.add(new ExpectedChange(item, change.table().name(), expectation)));
      }
    }
    return expected;
  }

  /**
   * Checks that {@code items} equals {@code expected} with any subset of the optional changes
   * omitted.
   */
  private void matchChanges(
      History.TransactionInfo writer, List<ExpectedChange> expected, List<DecodedChange> items) {
    Set<DecodedChange> allowed =
        expected.stream().map(ExpectedChange::change).collect(Collectors.toSet());
    Optional<DecodedChange> extra =
        items.stream().filter(item -> !allowed.contains(item)).findFirst();
    if (extra.isPresent()) {
      reportUnexpectedChange(writer, extra.get());
      return;
    }
    var matched = new TreeSet<>(Set.of(0));
    for (ExpectedChange next : expected) {
      var nextMatched =
          new TreeSet<Integer>(
              next.expectation == PublishedChanges.Expectation.MAY ? matched : Set.of());
      for (int count : matched) {
        if (count < items.size() && items.get(count).equals(next.change)) {
          nextMatched.add(count + 1);
        }
      }
      if (nextMatched.isEmpty()) {
        reportViolation("never yields " + next + ", by " + writer.describe());
        return;
      }
      matched = nextMatched;
    }
    if (matched.last() < items.size()) {
      reportUnexpectedChange(writer, items.get(matched.last()));
    }
  }

  private void reportUnexpectedChange(History.TransactionInfo writer, DecodedChange item) {
    reportViolation("yields " + item + ", which is not a published change of " + writer.describe());
  }

  private void reportViolation(String problem) {
    violations.add(SlotCheck.NAME, "slot \"" + slot.name + "\" " + problem);
  }
}

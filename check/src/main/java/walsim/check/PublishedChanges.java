package walsim.check;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.check.clientlog.ClientLogEntry;
import walsim.engine.catalog.Table;
import walsim.wal.Lsn;

/**
 * Predicts whether a table is published at an LSN. Clients know a record's position only as an LSN
 * range, so the result is undetermined where ranges overlap.
 */
final class PublishedChanges {
  /** Whether a slot must, may or must not yield a change. */
  enum Expectation {
    NEVER,
    MAY,
    MUST;

    /** The verdict if either this one or {@code other} applies. */
    Expectation merge(Expectation other) {
      return this == other ? this : MAY;
    }
  }

  /**
   * The LSN range that contains a record.
   *
   * @param minLsn a lower bound on the record's start
   * @param maxLsn an upper bound on the record's end
   */
  record LsnRange(long minLsn, long maxLsn) {
    static final LsnRange NEVER = new LsnRange(Lsn.MAX, Lsn.MAX);

    static LsnRange of(History.Change change) {
      return new LsnRange(change.fromLsn(), change.lsn());
    }

    boolean precedes(LsnRange other) {
      return maxLsn != Lsn.MAX && maxLsn <= other.minLsn;
    }

    boolean mayPrecede(LsnRange other) {
      return minLsn < other.maxLsn;
    }
  }

  private record Membership(LsnRange added, LsnRange removed) {}

  private final List<History.PublicationChange> events;
  private final Map<History.TransactionEnd, Long> requestLsns = new HashMap<>();
  private final Map<History.TransactionEnd, Long> acknowledgementLsns = new HashMap<>();

  PublishedChanges(History history, NodeView node, List<String> publications) {

    this.events =
        history.publicationChanges().stream()
            .filter(event -> publications.contains(event.publication()))
            .filter(event -> node.isCommittedOrInProgress(event.writer(), event.xid(), event.lsn()))
            .toList();
    history
        .requests()
        .forEach(each -> requestLsns.merge(each.toTransactionEnd(), each.lsn(), Math::min));
    history
        .getAcknowledgements(node.walGeneration())
        .forEach(each -> acknowledgementLsns.put(each.toTransactionEnd(), each.entry().lsn()));
  }

  /**
   * Returns the LSN range of the record for {@code outcome}. A bound is {@code Lsn.MAX} if the
   * outcome was not requested or not acknowledged.
   */
  LsnRange getLsnRange(History.TransactionInfo writer, ClientLogEntry.Kind outcome) {
    var step = new History.TransactionEnd(writer, outcome);
    return new LsnRange(
        requestLsns.getOrDefault(step, Lsn.MAX), acknowledgementLsns.getOrDefault(step, Lsn.MAX));
  }

  /** Evaluates the publications as the transaction of {@code change} saw them at that change. */
  Expectation predictAtChange(History.Change change) {
    return predictFromMemberships(
        listMemberships(change.table(), events, change.writer()), LsnRange.of(change));
  }

  /** Evaluates the publications as other transactions saw them at {@code position}. */
  Expectation predictAtPosition(History.Change change, LsnRange position) {
    List<History.PublicationChange> others =
        events.stream().filter(event -> !event.writer().equals(change.writer())).toList();
    return predictFromMemberships(listMemberships(change.table(), others, null), position);
  }

  private static Expectation predictFromMemberships(
      List<Membership> memberships, LsnRange position) {
    Expectation expectation = Expectation.NEVER;
    for (Membership membership : memberships) {
      if (membership.added.precedes(position) && position.maxLsn <= membership.removed.minLsn) {
        return Expectation.MUST;
      }
      if (membership.added.mayPrecede(position) && position.mayPrecede(membership.removed)) {
        expectation = Expectation.MAY;
      }
    }
    return expectation;
  }

  /** Whether {@code table} was added to a publication and never removed. */
  boolean hasStayedPublished(Table table) {
    List<Membership> all = listMemberships(table, events, null);
    return !all.isEmpty() && all.stream().allMatch(each -> each.removed.equals(LsnRange.NEVER));
  }

  /**
   * Returns the intervals in which {@code table} is published. Changes by {@code viewer} take
   * effect immediately; all others take effect at their commit.
   */
  private List<Membership> listMemberships(
      Table table,
      List<History.PublicationChange> changes,
      History.@Nullable TransactionInfo viewer) {
    var memberships = new ArrayList<Membership>();
    var since = new HashMap<String, LsnRange>();
    for (History.PublicationChange event : changes) {
      LsnRange span =
          event.writer().equals(viewer)
              ? new LsnRange(event.lsn(), event.lsn())
              : getLsnRange(event.writer(), ClientLogEntry.Kind.COMMITTED);
      if (span.minLsn == Lsn.MAX) {
        continue;
      }
      if (event.adds().test(table)) {
        since.putIfAbsent(event.publication(), span);
      } else if (event.removes().test(table) && since.containsKey(event.publication())) {
        memberships.add(new Membership(since.remove(event.publication()), span));
      }
    }
    since.values().forEach(added -> memberships.add(new Membership(added, LsnRange.NEVER)));
    return memberships;
  }
}

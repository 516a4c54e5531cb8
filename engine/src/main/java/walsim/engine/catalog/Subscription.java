package walsim.engine.catalog;

import java.util.List;
import walsim.wal.Xids;

/**
 * A subscription to a publisher's changes (pg_subscription). Its slot has the same name.
 *
 * @param origin the id of the replication origin that records its progress
 * @param failover whether the publisher's standbys synchronize its slot
 */
public record Subscription(
    int oid,
    String name,
    String publisher,
    List<String> publications,
    int origin,
    boolean enabled,
    TwoPhase twoPhase,
    boolean failover)
    implements CatalogEntry {

  /** Whether transactions that the publisher prepares are also prepared on the subscriber. */
  public enum TwoPhase {
    DISABLED('d'),
    /**
     * Requested. Until every table is ready, prepared transactions are sent only at their commit.
     */
    PENDING('p'),
    ENABLED('e');

    private final char code;

    TwoPhase(char code) {
      this.code = code;
    }

    public char code() {
      return code;
    }
  }

  /** The state of a table's initial synchronization. */
  public enum TableState {
    INITIALIZED('i'),
    /** A sync worker is copying the table. */
    COPYING('d'),
    /** The copy is committed, as are the changes before the member's LSN. */
    COPIED('f'),
    /** The sync worker has stopped at the member's LSN, where the apply worker continues. */
    SYNCHRONIZED('s'),
    READY('r');

    private final char code;

    TableState(char code) {
      this.code = code;
    }

    public char code() {
      return code;
    }
  }

  /**
   * A local table that a subscription fills (pg_subscription_rel).
   *
   * @param lsn a position in the publisher's WAL; {@code Lsn.NONE} for a table that was never
   *     copied
   */
  public record Member(int subscription, int table, TableState state, long lsn)
      implements CatalogEntry {
    public Member withState(TableState next, long at) {
      return new Member(subscription, table, next, at);
    }

    public boolean isReady() {
      return state == TableState.READY;
    }

    /** Returns the name of the sync slot, which is unique among all subscribers of a publisher. */
    public String formatSyncSlotName(long systemId) {
      return "pg_%s_sync_%s_%s".formatted(subscription, table, Long.toUnsignedString(systemId));
    }
  }

  public Subscription withState(boolean newEnabled, TwoPhase newTwoPhase) {
    return new Subscription(
        oid, name, publisher, publications, origin, newEnabled, newTwoPhase, failover);
  }

  public Subscription withPublisher(String newPublisher) {
    return new Subscription(
        oid, name, newPublisher, publications, origin, enabled, twoPhase, failover);
  }

  public Subscription withFailover(boolean newFailover) {
    return new Subscription(
        oid, name, publisher, publications, origin, enabled, twoPhase, newFailover);
  }

  /** Returns the GID under which the subscriber prepares the publisher's {@code remoteXid}. */
  public String formatGid(int remoteXid) {
    return getGidPrefix() + Xids.format(remoteXid);
  }

  public String getGidPrefix() {
    return "pg_gid_" + oid + "_";
  }
}

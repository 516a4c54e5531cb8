package walsim.analysis.dump;

import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.wal.ReadableWal;
import walsim.wal.RelFileLocator;
import walsim.wal.WalEnd;
import walsim.wal.WalRecord;

/** Selects the records of a dump by pg_waldump's rules, in one scan. */
public final class RecordFilter {
  /** Selects the files of one relation. */
  public interface FileCondition {
    boolean isSelected(RelFileLocator locator, long lsn);
  }

  /** Receives the records of the range. */
  public interface Visitor {
    void visitSelected(WalRecord record);

    /** Takes a record of the range that does not match the criteria. */
    default void visitSkipped(WalRecord record) {}

    /** Runs before each wait for more WAL. */
    default void onIdle() {}
  }

  /**
   * The conditions that a record must match.
   *
   * @param rmgrs resource manager names in lower case; empty for all
   * @param xid the xid in the record's header, or negative for any
   * @param relation the condition for one of the record's blocks, or null for any
   */
  public record Criteria(Set<String> rmgrs, long xid, @Nullable FileCondition relation) {
    boolean matches(WalRecord record) {
      return (rmgrs.isEmpty() || rmgrs.contains(record.kind().rmgrName().toLowerCase(Locale.ROOT)))
          && (xid < 0 || record.xid() == (int) xid)
          && (relation == null || hasSelectedBlock(record, relation));
    }

    private static boolean hasSelectedBlock(WalRecord record, FileCondition condition) {
      for (int id = 0; id < record.getBlockIdLimit(); id++) {
        if (record.hasBlock(id)
            && condition.isSelected(record.getBlock(id).locator(), record.lsn())) {
          return true;
        }
      }
      return false;
    }
  }

  private final long startLsn;
  private final long endLsn;
  private final Criteria criteria;
  private long remainingCount;
  private boolean hasReadRecord;

  /**
   * Selects the records that start at or after {@code startLsn} and end at or before {@code
   * endLsn}.
   *
   * @param limit the maximum number of records, or negative for no limit
   */
  public RecordFilter(long startLsn, long endLsn, long limit, Criteria criteria) {
    this.startLsn = startLsn;
    this.endLsn = endLsn;
    this.remainingCount = limit;
    this.criteria = criteria;
  }

  /** Returns where and why the scan stopped. */
  public WalEnd scan(ReadableWal wal, Visitor visitor) {
    return wal.scanAndFollow(
        startLsn,
        record -> {
          hasReadRecord = true;
          if (record.endLsn() > endLsn) {
            return false;
          }
          if (criteria.matches(record)) {
            visitor.visitSelected(record);
            remainingCount--;
          } else {
            visitor.visitSkipped(record);
          }
          return record.endLsn() < endLsn && remainingCount != 0;
        },
        visitor::onIdle);
  }

  public boolean hasReadRecord() {
    return hasReadRecord;
  }
}

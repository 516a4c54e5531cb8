package walsim.server;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.RecordCursor;
import walsim.wal.TimelineHistory;
import walsim.wal.WalBatch;
import walsim.wal.WalRecord;
import walsim.wal.WalSource;

/**
 * Compares a node's WAL with its upstream's, record by record. System ids and timeline histories
 * are not sufficient: they are equal for two standbys that were promoted at the same LSN, and for a
 * primary and a copy of its directory.
 */
public record WalComparison(ReadableWal local, ReadableWal upstream) {
  /**
   * Throws {@link InputException} if a record differs between {@code fromLsn} and {@code endLsn},
   * or at the start of a timeline. Only WAL that both nodes retain is compared.
   *
   * @param endLsn an LSN that both nodes have flushed
   */
  public void requireSameRecords(long fromLsn, long endLsn) {
    long retainedLsn = Math.max(local.readStartLsn(), upstream.readStartLsn());
    for (TimelineHistory.Ancestor ancestor : local.history().ancestors()) {
      // The end-of-recovery record identifies a promotion by its timestamp.
      long forkLsn = ancestor.endLsn();
      if (forkLsn >= retainedLsn && forkLsn < Math.min(fromLsn, endLsn)) {
        compareRange(forkLsn, forkLsn + 1);
      }
    }
    if (retainedLsn < endLsn) {
      compareRange(Math.max(fromLsn, retainedLsn), endLsn);
    } else if (retainedLsn == endLsn && fromLsn < endLsn) {
      comparePreviousLink(fromLsn, endLsn);
    }
  }

  private void compareRange(long fromLsn, long endLsn) {
    try (var localReader = new RecordReader(local, fromLsn);
        var upstreamReader = new RecordReader(upstream, fromLsn)) {
      for (long lsn = fromLsn; lsn < endLsn; ) {
        WalRecord expected = localReader.readNext();
        if (expected == null) {
          return;
        }
        WalRecord actual = upstreamReader.readNext();
        if (actual == null || !isSameRecord(expected, actual)) {
          throw createDivergenceError(expected.lsn());
        }
        lsn = expected.endLsn();
      }
    }
  }

  /** If the nodes retain no common record, checks xl_prev of the upstream's first record. */
  private void comparePreviousLink(long fromLsn, long endLsn) {
    long previousLsn = upstream.readFirstRecord(endLsn, WalRecord::previousLsn).orElse(Lsn.NONE);
    if (previousLsn != Lsn.NONE
        && local
            .readFirstRecord(
                Math.max(fromLsn, previousLsn),
                record -> record.lsn() == previousLsn && record.endLsn() == endLsn ? endLsn : null)
            .isEmpty()) {
      throw createDivergenceError(previousLsn);
    }
  }

  private static boolean isSameRecord(WalRecord expected, WalRecord actual) {
    return expected.lsn() == actual.lsn()
        && Arrays.equals(
            expected.bytes(),
            expected.offset(),
            expected.offset() + expected.length(),
            actual.bytes(),
            actual.offset(),
            actual.offset() + actual.length());
  }

  /** Returns the error for the first record that differs, which is at {@code lsn}. */
  public InputException createDivergenceError(long lsn) {
    return new InputException(
        "%s and %s have diverged: they have different records at %s on timeline %d; follow the node that wrote this WAL, or take a new base backup into an empty directory"
            .formatted(
                local.name(),
                upstream.name(),
                Lsn.format(lsn),
                local.history().getTimelineAt(lsn)));
  }

  private static final class RecordReader implements AutoCloseable {
    private final WalSource source;
    private final RecordCursor cursor;

    RecordReader(ReadableWal wal, long fromLsn) {
      source = wal.read(fromLsn);
      cursor = new RecordCursor(wal);
    }

    /** The record is valid until the next call. */
    @Nullable WalRecord readNext() {
      WalRecord record = cursor.next();
      while (record == null) {
        WalBatch batch = source.poll();
        if (batch == null) {
          return null;
        }
        cursor.open(batch);
        record = cursor.next();
      }
      return record;
    }

    @Override
    public void close() {
      source.close();
    }
  }
}

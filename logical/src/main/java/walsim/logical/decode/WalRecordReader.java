package walsim.logical.decode;

import static java.util.Objects.requireNonNull;

import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.RecordCursor;
import walsim.wal.WalRecord;
import walsim.wal.WalSource;

/** Reads a node's flushed WAL records one at a time. */
final class WalRecordReader implements AutoCloseable {
  private final ReadableWal wal;
  private WalSource source;
  private RecordCursor cursor;
  private int timeline;
  private long position;

  WalRecordReader(ReadableWal wal, long fromLsn) {
    this.wal = wal;
    this.position = fromLsn;
    openSource();
  }

  private void openSource() {
    timeline = wal.getTimeline();
    source = wal.read(position);
    cursor = new RecordCursor(wal);
  }

  /** The end of the last record that was read. */
  long position() {
    return position;
  }

  /** Returns the next record, which the caller must know to be flushed. */
  WalRecord next() {
    // A timeline switch discards WAL that was received and not replayed, which the open batch may
    // have.
    if (timeline != wal.getTimeline()) {
      source.close();
      openSource();
    }
    WalRecord record = cursor.next();
    while (record == null) {
      cursor.open(requireNonNull(source.poll()));
      record = cursor.next();
    }
    assert record.lsn() >= position
        : "record at "
            + Lsn.format(record.lsn())
            + " starts before the read position "
            + Lsn.format(position);
    position = record.endLsn();
    return record;
  }

  @Override
  public void close() {
    source.close();
  }
}

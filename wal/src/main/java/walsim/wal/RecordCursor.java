package walsim.wal;

import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** Iterates over the records of successive batches, reusing one {@link WalRecord}. */
public final class RecordCursor {
  private final WalRecord record;
  private final ReadableWal wal;
  private final WalLayout layout;
  private byte[] bytes = {};
  private int offset;
  private int limit;
  private long position;
  private long batchEndLsn;

  public RecordCursor(ReadableWal wal) {
    this.record = new WalRecord(wal.version());
    this.wal = wal;
    this.layout = wal.layout();
  }

  public void open(WalBatch batch) {
    assert batch.startLsn() <= batch.endLsn()
        : "the batch at " + Lsn.format(batch.startLsn()) + " ends before it starts";
    bytes = batch.bytes();
    offset = batch.offset();
    limit = offset + batch.length();
    position = batch.startLsn();
    batchEndLsn = batch.endLsn();
  }

  /** Returns the next record of the open batch, or null at the end of the batch. */
  public @Nullable WalRecord next() {
    if (offset >= limit) {
      return null;
    }
    int start = offset;
    int length = RecordHeader.getLength(bytes, start);
    long lsn = layout.getRecordStartLsn(position);
    offset += Bytes.alignLength(length);
    // A switch record ends its batch, and only the batch's end LSN includes the skipped space.
    position = offset == limit ? batchEndLsn : layout.getRecordEndLsn(lsn, length);
    try {
      return record.decode(bytes, start, lsn, position);
    } catch (RuntimeException e) {
      throw translateFailure("read", e);
    }
  }

  /** Returns the next record of {@code rmgr}, and skips other records without decoding them. */
  public @Nullable WalRecord nextOf(Rmgr rmgr) {
    while (offset < limit && Bytes.getUint8(bytes, offset + RecordHeader.RMGR) != rmgr.id()) {
      int length = RecordHeader.getLength(bytes, offset);
      offset += Bytes.alignLength(length);
      position = layout.getRecordEndLsn(layout.getRecordStartLsn(position), length);
    }
    return next();
  }

  /** Calls the static {@code translateFailure} for the current record. */
  public RuntimeException translateFailure(String operation, RuntimeException failure) {
    return translateFailure(wal, record, operation, failure);
  }

  /**
   * Returns the exception to throw for a {@code failure} during the processing of {@code record}.
   * Only a {@link MalformedWalException} means invalid WAL. Input errors, I/O errors and failures
   * that were already translated are returned unchanged. Any other exception is a bug in walsim.
   *
   * @param operation a past participle for the message, such as "replayed"
   */
  public static RuntimeException translateFailure(
      ReadableWal wal, WalRecord record, String operation, RuntimeException failure) {
    if (failure instanceof MalformedWalException) {
      return new InputException(
          describeFailure(wal, record, operation) + failure.getMessage(), failure);
    }
    if (failure instanceof InputException
        || failure instanceof UncheckedIOException
        || failure instanceof RecordProcessingException) {
      return failure;
    }
    return new RecordProcessingException(
        wal.name()
            + ": internal error while the record at "
            + Lsn.format(record.lsn())
            + " was "
            + operation
            + ": "
            + failure,
        failure);
  }

  /** Returns an input error for the current record, with the message of {@code cause}. */
  public InputException createInputError(String operation, RuntimeException cause) {
    return new InputException(describeFailure(wal, record, operation) + cause.getMessage(), cause);
  }

  private static String describeFailure(ReadableWal wal, WalRecord record, String operation) {
    return wal.name()
        + ": the record at "
        + Lsn.format(record.lsn())
        + " cannot be "
        + operation
        + ": ";
  }
}

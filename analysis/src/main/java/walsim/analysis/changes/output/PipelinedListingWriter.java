package walsim.analysis.changes.output;

import java.io.OutputStream;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import walsim.analysis.changes.ChangeOperation;
import walsim.analysis.changes.ChangeReader;
import walsim.analysis.changes.ChangeVisitor;
import walsim.analysis.changes.ChangedTable;
import walsim.analysis.changes.DecodedTransaction;
import walsim.analysis.changes.RemovedRows;
import walsim.analysis.changes.TransactionOutcome;
import walsim.engine.error.SqlException;
import walsim.engine.page.Page;
import walsim.engine.runtime.WorkerGroup;
import walsim.engine.runtime.live.SingleThreadedRuntime;
import walsim.engine.tuple.ToastReader;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.tuple.TupleDescriptor;

/**
 * Writes a listing of changes, and formats its rows on a second thread while replay continues.
 *
 * <p>Rows are copied into one batch while a worker formats the previous one. A change that reads
 * replayed pages (a TOAST value, an OID alias or a removal) is formatted by the calling thread,
 * after all earlier rows. Only one thread uses the {@link ChangeListingWriter} at a time, and the
 * start and the join of the worker order their accesses.
 */
public final class PipelinedListingWriter
    implements ChangeReader.Listener, ChangeVisitor, AutoCloseable {
  private static final int BATCH_SIZE = 1 << 20;

  private final WorkerGroup formatter = new WorkerGroup(new SingleThreadedRuntime());
  private final ChangeListingWriter writer;
  private final TableCache<TableDecoders> decodersByTable = new TableCache<>(TableDecoders::new);
  private Batch filling = new Batch();
  private Batch formatting = new Batch();
  private @Nullable TransactionOutcome outcome;

  /** The decoders of a table's copied rows; those of {@code table} stay with the replay thread. */
  private record TableDecoders(ChangedTable table, TupleDecoder oldRow, TupleDecoder newRow) {
    TableDecoders(ChangedTable table) {
      this(table, createDecoder(table.descriptor()), createDecoder(table.descriptor()));
    }

    private static TupleDecoder createDecoder(TupleDescriptor descriptor) {
      return new TupleDecoder(descriptor, ToastReader.NONE);
    }
  }

  /** A change whose old and new tuples are adjacent in its batch. An absent one has length 0. */
  private record Change(
      TransactionOutcome outcome,
      TableDecoders decoders,
      ChangeOperation operation,
      int oldLength,
      int newLength) {}

  private static final class Batch {
    final List<Change> changes = new ArrayList<>();
    final byte[] tuples = new byte[BATCH_SIZE + 2 * Page.SIZE];
    int length;

    int appendTuple(@Nullable TupleDecoder row) {
      int tupleLength = row == null ? 0 : row.copyHeapTuple(tuples, length);
      length += tupleLength;
      return tupleLength;
    }
  }

  private PipelinedListingWriter(ChangeListingWriter writer) {
    this.writer = writer;
  }

  public static PipelinedListingWriter createJsonWriter(OutputStream stream, ZoneId zone) {
    return new PipelinedListingWriter(new JsonChangeWriter(stream, zone));
  }

  public static PipelinedListingWriter createTextWriter(OutputStream stream, ZoneId zone) {
    return new PipelinedListingWriter(new TextChangeWriter(stream, zone));
  }

  @Override
  public void onTransaction(DecodedTransaction transaction) {
    outcome = transaction.outcome();
    transaction.forEachChange(this);
  }

  @Override
  public void visitRow(
      ChangedTable table,
      ChangeOperation operation,
      @Nullable TupleDecoder oldRow,
      @Nullable TupleDecoder newRow) {
    TransactionOutcome commit = Objects.requireNonNull(outcome);
    if (!table.hasOnlyKnownTypes() || hasExternalValue(oldRow) || hasExternalValue(newRow)) {
      formatPendingRows();
      writer.setTransaction(commit);
      writer.visitRow(table, operation, oldRow, newRow);
      return;
    }
    TableDecoders decoders = decodersByTable.getValue(table);
    filling.changes.add(
        new Change(
            commit, decoders, operation, filling.appendTuple(oldRow), filling.appendTuple(newRow)));
    if (filling.length >= BATCH_SIZE) {
      submitBatch();
    }
  }

  private static boolean hasExternalValue(@Nullable TupleDecoder row) {
    return row != null && row.hasExternalValue();
  }

  @Override
  public void visitRemoval(ChangedTable table, ChangeOperation operation, RemovedRows rows) {
    formatPendingRows();
    writer.setTransaction(Objects.requireNonNull(outcome));
    writer.visitRemoval(table, operation, rows);
  }

  private void submitBatch() {
    joinWorker();
    Batch full = filling;
    filling = formatting;
    formatting = full;
    formatter.spawnWorker("change-formatter", () -> formatBatch(full));
  }

  /** After a failure of the worker, discards the later rows and throws that failure. */
  private void joinWorker() {
    try {
      formatter.joinWorkers();
    } catch (RuntimeException | Error e) {
      filling = new Batch();
      throw e;
    }
  }

  private void formatPendingRows() {
    joinWorker();
    formatBatch(filling);
  }

  /** Leaves {@code batch} empty, also after an exception. */
  private void formatBatch(Batch batch) {
    try {
      int position = 0;
      for (Change change : batch.changes) {
        formatChange(change, batch.tuples, position);
        position += change.oldLength + change.newLength;
      }
    } finally {
      batch.changes.clear();
      batch.length = 0;
    }
  }

  private void formatChange(Change change, byte[] tuples, int position) {
    TableDecoders decoders = change.decoders;
    writer.setTransaction(change.outcome);
    try {
      writer.visitRow(
          decoders.table,
          change.operation,
          change.oldLength == 0
              ? null
              : decoders.oldRow.setHeapTuple(tuples, position, change.oldLength),
          change.newLength == 0
              ? null
              : decoders.newRow.setHeapTuple(
                  tuples, position + change.oldLength, change.newLength));
    } catch (SqlException e) {
      throw change.outcome.createRowError(decoders.table, e);
    }
  }

  @Override
  public void onIdle() {
    formatPendingRows();
    writer.flushCompleteLines();
  }

  /** Writes the rows that were received, up to the first that cannot be formatted. */
  @Override
  public void close() {
    try (writer) {
      formatPendingRows();
    }
  }
}

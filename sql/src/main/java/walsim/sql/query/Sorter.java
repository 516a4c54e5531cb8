package walsim.sql.query;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.Datum;

/**
 * A stable sort in bounded memory: add all rows, and then read them. It writes sorted runs to a
 * temporary file when its rows exceed the work memory, and merges them.
 */
public final class Sorter implements RowSource {
  private static final int MAX_MERGED_RUNS = 256;
  private static final int MIN_DISCARDED_ROWS = 1024;

  /** The heap size of a Datum and its array's header, and of a row's header and references. */
  public static final int VALUE_OVERHEAD = 48;

  private final Comparator<Datum[]> order;
  private final long maxRowCount;
  private final WorkMemory memory;
  private final List<Datum[]> rows = new ArrayList<>();
  private List<SpillFile.Run> runs = new ArrayList<>();
  private long usedBytes;
  private long maxRowBytes;

  /** The maximum of {@link #usedBytes}, which also stands for the buffers of a merge. */
  private long reservedBytes;

  private @Nullable SpillFile file;
  private @Nullable RowSource output;

  /** The last of {@link #maxRowCount} rows: only rows before it can be in the result. */
  private Datum @Nullable [] cutoffRow;

  /** Creates a sort of which at most the first {@code maxRowCount} rows are read. */
  Sorter(Comparator<Datum[]> order, long maxRowCount, WorkMemory memory) {
    this.order = order;
    this.maxRowCount = maxRowCount;
    this.memory = memory;
  }

  /** Creates a buffer that returns its rows in the order in which they were added. */
  public static Sorter createBuffer(WorkMemory memory) {
    return new Sorter((_, _) -> 0, Long.MAX_VALUE, memory);
  }

  /** Adds all rows of {@code input}, and closes it. On an error, closes this sort too. */
  Sorter addRows(RowSource input) {
    try (input) {
      for (Datum[] row = input.nextRow(); row != null; row = input.nextRow()) {
        addRow(row);
      }
      return this;
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  public void addRow(Datum[] row) {
    if (cutoffRow != null && order.compare(row, cutoffRow) >= 0) {
      return;
    }
    rows.add(detachValues(row));
    long rowBytes = estimateSize(row);
    maxRowBytes = Math.max(maxRowBytes, rowBytes);
    usedBytes += rowBytes;
    if (usedBytes > reservedBytes) {
      setReservedBytes(usedBytes);
    }
    if (usedBytes > memory.maxBytes()) {
      spillRows();
    } else if (rows.size() - maxRowCount >= Math.max(maxRowCount, MIN_DISCARDED_ROWS)) {
      sortRows();
      usedBytes = rows.stream().mapToLong(Sorter::estimateSize).sum();
    }
  }

  private void setReservedBytes(long byteCount) {
    memory.usageListener().accept(byteCount - reservedBytes);
    reservedBytes = byteCount;
  }

  /** Copies each value that is a view of a larger array, such as a page, which it would retain. */
  static Datum[] detachValues(Datum[] row) {
    for (int i = 0; i < row.length; i++) {
      if (row[i] != null && row[i].bytes().length > row[i].length() + Long.BYTES) {
        row[i] = row[i].copy();
      }
    }
    return row;
  }

  static long estimateSize(Datum[] row) {
    long size = VALUE_OVERHEAD;
    for (Datum value : row) {
      size += Integer.BYTES + (value == null ? 0 : VALUE_OVERHEAD + value.length());
    }
    return size;
  }

  private void sortRows() {
    rows.sort(order);
    if (rows.size() > maxRowCount) {
      rows.subList((int) maxRowCount, rows.size()).clear();
      cutoffRow = rows.isEmpty() ? null : rows.getLast();
    }
  }

  private void spillRows() {
    sortRows();
    if (file == null) {
      file = new SpillFile(memory.temporaryFiles());
    }
    runs.add(file.writeRun(RowSources.ofRows(rows)));
    rows.clear();
    usedBytes = 0;
  }

  @Override
  public @Nullable Datum @Nullable [] nextRow() {
    if (output == null) {
      output = finishSort();
    }
    return output.nextRow();
  }

  private RowSource finishSort() {
    SpillFile spillFile = file;
    if (spillFile == null) {
      sortRows();
      return RowSources.ofRows(rows);
    }
    spillRows();
    int fanIn = Math.clamp(memory.maxBytes() / maxRowBytes, 2, MAX_MERGED_RUNS);
    while (runs.size() > fanIn) {
      var merged = new ArrayList<SpillFile.Run>();
      for (int first = 0; first < runs.size(); first += fanIn) {
        List<SpillFile.Run> group = runs.subList(first, Math.min(first + fanIn, runs.size()));
        merged.add(spillFile.writeRun(mergeRuns(spillFile, group)));
      }
      runs = merged;
    }
    return mergeRuns(spillFile, runs);
  }

  private RowSource mergeRuns(SpillFile spillFile, List<SpillFile.Run> inputs) {
    var heads =
        new PriorityQueue<>(
            Comparator.comparing(RunHead::row, order).thenComparingLong(RunHead::runStart));
    for (SpillFile.Run run : inputs) {
      addNextRow(heads, spillFile.readRun(run), run.start());
    }
    return () -> {
      RunHead head = heads.poll();
      if (head == null) {
        return null;
      }
      addNextRow(heads, head.reader(), head.runStart());
      return head.row();
    };
  }

  private static void addNextRow(PriorityQueue<RunHead> heads, RowSource reader, long runStart) {
    Datum[] row = reader.nextRow();
    if (row != null) {
      heads.add(new RunHead(row, reader, runStart));
    }
  }

  @Override
  public void close() {
    setReservedBytes(0);
    if (file != null) {
      file.close();
    }
  }

  @SuppressWarnings("ArrayRecordComponent")
  private record RunHead(Datum[] row, RowSource reader, long runStart) {}
}

package walsim.check;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.LongStream;
import walsim.check.clientlog.RangeWrite;
import walsim.engine.Engine;
import walsim.engine.scan.Direction;
import walsim.engine.scan.KeyRange;
import walsim.engine.xact.Snapshot;

/**
 * The rows that a snapshot must see: the clients' writes that are visible to the snapshot, never
 * those of the WAL. An instance applies the range writes of a live workload's client log, in order.
 * A simulation's {@link History} sums rows of any table under the same {@link Visibility}. Not
 * thread-safe.
 */
final class ReferenceModel {
  /** The state of a transaction from the point of view of one snapshot. */
  enum Visibility {
    /** The snapshot lists the transaction as running. A later snapshot may see its writes. */
    RUNNING,
    /** The transaction committed before the snapshot was taken. */
    VISIBLE,
    ABORTED,
    /** The snapshot treats the transaction as finished, but the commit log has no outcome. */
    OMITTED
  }

  /** Maps a heap file number to the table's values by id. Contains no empty table. */
  private final Map<Integer, NavigableMap<Long, Long>> tables = new TreeMap<>();

  /**
   * Classifies the writes of {@code xid} for {@code snapshot}.
   *
   * @param snapshotXid the xid to look up in the snapshot: {@code xid} or its top-level xid
   * @param xid the transaction or subtransaction that made the writes
   */
  static Visibility getVisibility(Engine engine, Snapshot snapshot, int snapshotXid, int xid) {
    if (snapshot.isRunning(snapshotXid, engine.subtransactions())) {
      return Visibility.RUNNING;
    }
    return switch (engine.commitLog().getStatus(xid)) {
      case COMMITTED -> Visibility.VISIBLE;
      case ABORTED -> Visibility.ABORTED;
      case UNFINISHED -> Visibility.OMITTED;
    };
  }

  void applyWrites(List<RangeWrite> writes) {
    writes.forEach(this::applyWrite);
  }

  private void applyWrite(RangeWrite write) {
    NavigableMap<Long, Long> table = tables.computeIfAbsent(write.file(), _ -> new TreeMap<>());
    KeyRange ids = write.ids();
    switch (write.kind()) {
      case INSERT ->
          LongStream.rangeClosed(ids.low(), ids.high())
              .forEach(id -> table.put(id, write.amount()));
      case ADD ->
          selectRange(table, ids)
              .entrySet()
              .forEach(row -> row.setValue(row.getValue() + write.amount()));
      case DELETE -> selectRange(table, ids).clear();
    }
    if (table.isEmpty()) {
      tables.remove(write.file());
    }
  }

  /** Returns a view of the values by id in heap {@code file}, in the order of {@code direction}. */
  NavigableMap<Long, Long> getRows(int file, KeyRange ids, Direction direction) {
    NavigableMap<Long, Long> rows =
        selectRange(tables.getOrDefault(file, Collections.emptyNavigableMap()), ids);
    return direction == Direction.FORWARD ? rows : rows.descendingMap();
  }

  private static NavigableMap<Long, Long> selectRange(
      NavigableMap<Long, Long> table, KeyRange ids) {
    return table.subMap(ids.low(), true, ids.high(), true);
  }

  /** Returns one insert per row. Applied to an empty model, they reproduce this one. */
  List<RangeWrite> toInserts() {
    var inserts = new ArrayList<RangeWrite>();
    tables.forEach((file, table) ->
        table.forEach((id, value) ->
            inserts.add(new RangeWrite(RangeWrite.Kind.INSERT, file, KeyRange.of(id), value))));
    return inserts;
  }
}

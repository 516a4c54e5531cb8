package walsim.analysis.divergence;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.analysis.changes.ChangedTable;
import walsim.analysis.divergence.ConstraintKey.Role;
import walsim.cluster.catalog.DatabaseCatalog;
import walsim.engine.tuple.TupleDecoder;

/**
 * Finds the lost changes that conflict through a unique constraint or a foreign key. Without this,
 * a lost row would refer to the new primary's row that drew the same id from a sequence.
 *
 * <p>It takes the lost changes, then the new primary's, and then the lost changes again.
 */
final class ConstraintConflicts {
  private final Map<Integer, Map<Integer, Set<ConstraintKey>>> keysByDatabase = new HashMap<>();
  private final KeyMarks marks = new KeyMarks();

  /** What holds on the new primary for the value of a key, and what that means for a change. */
  private enum State {
    TAKEN("the new primary has another row with this unique value"),
    MISSING("the row that this row refers to is missing, or is another row on the new primary"),
    REFERRED_TO("a row on the new primary refers to this row"),
    RETAINED("the change of the row that this row refers to is skipped");

    private final String reason;

    State(String reason) {
      this.reason = reason;
    }

    long mixInto(long valueHash) {
      return KeyMarks.mixHash(valueHash, name().hashCode());
    }
  }

  /** A value of a key that a row change adds or removes. */
  private record KeyChange(Role role, boolean isAdded, long valueHash) {
    /** The state in which a lost change cannot be repeated; null if there is none. */
    @Nullable State findBlockingState() {
      return switch (role) {
        case UNIQUE -> isAdded ? State.TAKEN : null;
        case REFERENCED -> isAdded ? State.TAKEN : State.REFERRED_TO;
        case REFERENCING -> isAdded ? State.MISSING : State.RETAINED;
      };
    }
  }

  /** Reads the constraints of a database, at its first lost transaction. */
  void addDatabase(DatabaseCatalog catalog) {
    keysByDatabase.computeIfAbsent(catalog.database().oid(), _ -> ConstraintKey.readKeys(catalog));
  }

  void addLostChange(
      ChangedTable table, @Nullable TupleDecoder oldRow, @Nullable TupleDecoder newRow) {
    for (KeyChange change : listKeyChanges(table, oldRow, newRow)) {
      State state = change.findBlockingState();
      if (state != null) {
        marks.addKey(state.mixInto(change.valueHash));
      }
    }
  }

  void addSuccessorChange(
      ChangedTable table, @Nullable TupleDecoder oldRow, @Nullable TupleDecoder newRow) {
    for (KeyChange change : listKeyChanges(table, oldRow, newRow)) {
      if (change.role != Role.REFERENCING) {
        setState(State.TAKEN, change, change.isAdded);
        // If both primaries added the value, it identifies another row here. A deferred foreign
        // key lets a lost row refer to it before the conflicting insert.
        setState(State.MISSING, change, !change.isAdded || hasState(State.TAKEN, change));
      } else if (change.isAdded) {
        setState(State.REFERRED_TO, change, true);
      }
    }
  }

  /** Returns why a lost change cannot be repeated, or null. */
  @Nullable String findConflict(
      ChangedTable table, @Nullable TupleDecoder oldRow, @Nullable TupleDecoder newRow) {
    for (KeyChange change : listKeyChanges(table, oldRow, newRow)) {
      State state = change.findBlockingState();
      if (state != null && hasState(state, change)) {
        return state.reason;
      }
    }
    return null;
  }

  /** Makes a conflict of each later change that depends on this one through a foreign key. */
  void addSkippedChange(
      ChangedTable table, @Nullable TupleDecoder oldRow, @Nullable TupleDecoder newRow) {
    for (KeyChange change : listKeyChanges(table, oldRow, newRow)) {
      if (change.role == Role.REFERENCED) {
        setState(change.isAdded ? State.MISSING : State.RETAINED, change, true);
      } else if (change.role == Role.REFERENCING && !change.isAdded) {
        setState(State.REFERRED_TO, change, true);
      }
    }
  }

  private void setState(State state, KeyChange change, boolean holds) {
    marks.setMark(state.mixInto(change.valueHash), holds);
  }

  private boolean hasState(State state, KeyChange change) {
    return marks.isMarked(state.mixInto(change.valueHash));
  }

  private List<KeyChange> listKeyChanges(
      ChangedTable table, @Nullable TupleDecoder oldRow, @Nullable TupleDecoder newRow) {
    var changes = new ArrayList<KeyChange>();
    for (ConstraintKey key :
        keysByDatabase
            .getOrDefault(table.database().oid(), Map.of())
            .getOrDefault(table.relation().oid(), Set.of())) {
      Long oldHash = key.hashValues(table, oldRow);
      Long newHash = key.hashValues(table, newRow);
      if (Objects.equals(oldHash, newHash)) {
        continue;
      }
      if (oldHash != null) {
        changes.add(new KeyChange(key.role(), false, oldHash));
      }
      if (newHash != null) {
        changes.add(new KeyChange(key.role(), true, newHash));
      }
    }
    return changes;
  }
}

package walsim.engine.scan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.page.HeapTuple;

/**
 * The command counter of one transaction, and its combo command ids (combocid.c). A tuple has one
 * field for a command id. If the transaction both inserts and deletes the tuple, that field is an
 * index into a list of pairs. Command ids are not logged, and mean nothing to other transactions.
 */
public final class CommandIds {
  private record Combo(int insertCommand, int deleteCommand) {}

  private final List<Combo> combos = new ArrayList<>(0);
  private final Map<Combo, Integer> comboIds = new HashMap<>(0);
  private int currentId;
  private boolean isCurrentIdUsed;

  int currentId() {
    return currentId;
  }

  /** Makes the changes of the current command visible to later scans (CommandCounterIncrement). */
  public void incrementId() {
    if (isCurrentIdUsed) {
      if (currentId == Integer.MAX_VALUE) {
        throw new SqlException(
            SqlState.PROGRAM_LIMIT_EXCEEDED,
            "cannot have more than 2^31-1 commands in a transaction");
      }
      currentId++;
      isCurrentIdUsed = false;
    }
  }

  /** Records in {@code tuple}, whose page is locked, that the current command inserted it. */
  public void markInserted(HeapTuple tuple) {
    isCurrentIdUsed = true;
    tuple.setCommandId(currentId, false);
  }

  /** Records that the current command deleted a tuple of another transaction. */
  public void markDeleted(HeapTuple tuple) {
    markInserted(tuple);
  }

  /** Records that the current command deleted a tuple that {@code insertCommand} inserted. */
  public void markDeleted(HeapTuple tuple, int insertCommand) {
    isCurrentIdUsed = true;
    var combo = new Combo(insertCommand, currentId);
    Integer id = comboIds.get(combo);
    if (id == null) {
      id = combos.size();
      combos.add(combo);
      comboIds.put(combo, id);
    }
    tuple.setCommandId(id, true);
  }

  /** Returns the cmin of a tuple that this transaction inserted. */
  public int getInsertCommand(HeapTuple tuple) {
    return resolveCommand(tuple.commandId(), tuple.hasComboCommandId(), true);
  }

  /** Returns the cmin if {@code isInsert}, or else the cmax, from the t_cid {@code storedId}. */
  int resolveCommand(int storedId, boolean isCombo, boolean isInsert) {
    if (!isCombo) {
      return storedId;
    }
    var combo = combos.get(storedId);
    return isInsert ? combo.insertCommand : combo.deleteCommand;
  }
}

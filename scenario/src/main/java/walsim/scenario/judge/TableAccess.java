package walsim.scenario.judge;

import java.util.List;

/**
 * What determines the rows that one statement sees.
 *
 * @param ownWrites the earlier writes of its transaction to {@code table} that were in effect
 */
record TableAccess(
    ObservedStatement statement,
    ModelTable table,
    ObservedTransaction transaction,
    ObservedSnapshot snapshot,
    List<TableWrite> ownWrites) {}

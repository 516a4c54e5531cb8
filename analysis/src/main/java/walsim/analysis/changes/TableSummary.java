package walsim.analysis.changes;

/**
 * What one transaction did to one table.
 *
 * @param table the qualified name
 * @param removedRows the number of rows that its truncates and its drop removed
 */
public record TableSummary(
    String table,
    long inserts,
    long updates,
    long deletes,
    boolean truncated,
    boolean dropped,
    long removedRows) {}

package walsim.analysis.index;

/**
 * The first defect that was found in a B-tree.
 *
 * @param index the schema-qualified name
 * @param file the path, in the data directory, of the index file that has {@code block}
 * @param block the block of the index at which the defect was detected
 * @param message a sentence with the index, the defect and the remedy
 */
public record IndexProblem(
    String database, String index, String file, long block, Kind kind, String message) {
  /** The invariant that does not hold. */
  public enum Kind {
    /** The metapage is invalid, or does not lead to the root. */
    METAPAGE,
    /** A page in the tree is missing, zeroed or deleted, or has a wrong header or level. */
    PAGE,
    /** A line pointer, a tuple or a posting list is malformed. */
    TUPLE,
    /** The left and right links of a level disagree. */
    SIBLING_LINK,
    /** The downlinks of a level are not the pages of the level below. */
    DOWNLINK,
    /** A page's high key is not the separator in its parent. */
    HIGH_KEY,
    /** Two keys are out of order. */
    KEY_ORDER,
    /** A visible row has no entry with its key. */
    MISSING_ENTRY,
    /** An entry points outside the table, or the table's page is malformed. */
    HEAP
  }
}

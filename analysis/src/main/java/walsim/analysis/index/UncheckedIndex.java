package walsim.analysis.index;

/**
 * A check that was left out for one index.
 *
 * @param index the schema-qualified name
 */
public record UncheckedIndex(String database, String index, Reason reason) {
  /** What was left out, and why. */
  public enum Reason {
    OTHER_ACCESS_METHOD("the structure of indexes that are not B-trees"),
    NOT_VALID("the structure of indexes that are not valid"),
    UNKNOWN_ORDER("the key order of B-trees whose collation or operator class walsim lacks"),
    PARTIAL("whether partial B-trees have an entry for each row"),
    EXPRESSION("whether the expressions in B-trees match their rows"),
    OTHER_TABLE_ACCESS_METHOD("whether B-trees match tables that are not heaps"),
    MEMORY("whether very large B-trees have an entry for each row (raise -Xmx)");

    private final String description;

    Reason(String description) {
      this.description = description;
    }

    /** A noun phrase for the check that was left out. */
    public String description() {
      return description;
    }
  }
}

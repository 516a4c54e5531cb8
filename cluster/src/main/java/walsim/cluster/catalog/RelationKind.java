package walsim.cluster.catalog;

/** The values of {@code pg_class.relkind}. */
public enum RelationKind {
  TABLE('r', "table"),
  INDEX('i', "index"),
  SEQUENCE('S', "sequence"),
  TOAST_TABLE('t', "TOAST table"),
  VIEW('v', "view"),
  MATERIALIZED_VIEW('m', "materialized view"),
  COMPOSITE_TYPE('c', "composite type"),
  FOREIGN_TABLE('f', "foreign table"),
  PARTITIONED_TABLE('p', "partitioned table"),
  PARTITIONED_INDEX('I', "partitioned index"),
  /** A kind without storage that walsim does not know. */
  OTHER('?', "relation");

  private static final RelationKind[] VALUES = values();

  private final char code;
  private final String label;

  RelationKind(char code, String label) {
    this.code = code;
    this.label = label;
  }

  static RelationKind of(char code) {
    for (RelationKind kind : VALUES) {
      if (kind.code == code) {
        return kind;
      }
    }
    return OTHER;
  }

  /** The value of {@code relkind}. */
  public char code() {
    return code;
  }

  /** PostgreSQL's term, such as {@code materialized view}. */
  public String label() {
    return label;
  }

  /** RELKIND_HAS_STORAGE. */
  boolean hasStorage() {
    return switch (this) {
      case TABLE, INDEX, SEQUENCE, TOAST_TABLE, MATERIALIZED_VIEW -> true;
      case VIEW, COMPOSITE_TYPE, FOREIGN_TABLE, PARTITIONED_TABLE, PARTITIONED_INDEX, OTHER ->
          false;
    };
  }
}

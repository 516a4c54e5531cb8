package walsim.engine.catalog;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.scan.IndexDefinition.KeyColumn;
import walsim.wal.RelFileLocator;
import walsim.wal.Xids;

/**
 * A B-tree of a table (pg_index).
 *
 * @param builderXid the transaction that built the index from existing rows, or {@link Xids#NONE}.
 *     The index lacks the versions that were dead by then, so a snapshot in which that transaction
 *     is running cannot use it (indcheckxmin)
 */
public record Index(
    String name, int oid, int file, Kind kind, List<KeyColumn> keys, int builderXid) {
  /** Whether the index is unique, and whether it implements a constraint. */
  public enum Kind {
    PRIMARY_KEY('p'),
    UNIQUE_CONSTRAINT('c'),
    UNIQUE('u'),
    NON_UNIQUE('n');

    private final char code;

    Kind(char code) {
      this.code = code;
    }

    char code() {
      return code;
    }
  }

  public Index {
    keys = List.copyOf(keys);
  }

  /**
   * Defines an index that is yet to be created.
   *
   * @param name null for the name that PostgreSQL would generate
   */
  public static Index of(@Nullable String name, Kind kind, List<KeyColumn> keys) {
    return new Index(name == null ? "" : name, 0, 0, kind, keys, Xids.NONE);
  }

  public boolean isUnique() {
    return kind != Kind.NON_UNIQUE;
  }

  public boolean isConstraint() {
    return kind == Kind.PRIMARY_KEY || kind == Kind.UNIQUE_CONSTRAINT;
  }

  public RelFileLocator locator() {
    return Table.createLocator(file);
  }

  /** Returns this index with a new, empty file. */
  public Index withFile(int newFile) {
    return new Index(name, oid, newFile, kind, keys, Xids.NONE);
  }
}

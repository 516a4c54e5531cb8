package walsim.analysis.verify;

import org.jspecify.annotations.Nullable;

/**
 * A reason why a backup does not restore.
 *
 * @param relation the damaged table or index as {@code database.schema.name}, if it is known
 * @param message the defect, its location and its remedy
 */
public record Problem(Kind kind, @Nullable String relation, String message) {
  /** The check that failed. */
  public enum Kind {
    /** The backup tool's own metadata is missing or damaged. */
    METADATA,
    /** A stored file is missing, cannot be decompressed, or differs from the manifest. */
    FILE,
    /** A page is invalid, and redo does not replace it. */
    PAGE,
    /** WAL is missing or corrupted. */
    WAL,
    /** PostgreSQL's recovery would fail, or would silently lose data. */
    RECOVERY,
    /** A catalog is unreadable, or names a file that the restored cluster lacks. */
    CATALOG,
    /** A B-tree is corrupted. */
    INDEX
  }
}

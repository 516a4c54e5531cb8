package walsim.sql.query;

import org.jspecify.annotations.Nullable;
import walsim.engine.type.Datum;

/** A stream of rows that its consumer pulls. A null element of a row is SQL NULL. */
@FunctionalInterface
public interface RowSource extends AutoCloseable {
  /** Returns the next row, which the caller may keep and change, or null from the end on. */
  @Nullable Datum @Nullable [] nextRow();

  /** Releases pins and temporary files. */
  @Override
  default void close() {}
}

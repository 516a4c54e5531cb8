package walsim.sql.executor;

import static walsim.sql.SqlErrors.createUnsupportedError;

import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.type.Datum;
import walsim.sql.ColumnDefinition;

/**
 * Receives the results of statements, on the session's thread.
 *
 * <p>Only {@link #flush} and the stream of {@link #startCopyIn} may block: the executor calls them
 * without the session lock. The other methods can run with it, and only append to a buffer. A
 * {@link SqlException} from any method fails the statement.
 */
public interface ResultSink {
  /** Precedes the rows of each statement that has result columns, also when a portal resumes. */
  void startRows(List<ColumnDefinition> columns);

  /** Receives one row. A null element is SQL NULL. The sink may keep the array. */
  void addRow(@Nullable Datum[] row);

  /** Ends a successful statement with its command tag, such as {@code INSERT 0 3}. */
  void completeCommand(String commandTag);

  /** Replaces {@link #completeCommand} for a query string that has no statement. */
  default void completeEmptyQuery() {}

  /** Whether the executor should call {@link #flush} before it adds another row. */
  default boolean isFull() {
    return false;
  }

  default void flush() {}

  /**
   * Starts COPY FROM STDIN, and returns the client's data, which the executor reads to its end
   * unless the statement fails. A read throws {@link SqlException} if the client aborts the copy.
   */
  default InputStream startCopyIn(int columnCount, boolean isBinary) {
    throw createUnsupportedError("COPY FROM STDIN without a client connection");
  }

  /** Starts COPY TO STDOUT. */
  default void startCopyOut(int columnCount, boolean isBinary) {
    throw createUnsupportedError("COPY TO STDOUT without a client connection");
  }

  /** Receives one CopyData message: the first {@code length} bytes of a reused array. */
  default void addCopyData(byte[] bytes, int length) {}

  /** Follows the last {@link #addCopyData}, and precedes {@link #completeCommand}. */
  default void finishCopyOut() {}
}

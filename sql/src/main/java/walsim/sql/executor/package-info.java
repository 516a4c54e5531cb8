/**
 * Executes parsed statements in an engine session. The entry point is {@link
 * walsim.sql.executor.StatementExecutor}. May import {@code sql}, {@code logical}, {@code primary},
 * {@code engine} and {@code wal}.
 */
@NullMarked
package walsim.sql.executor;

import org.jspecify.annotations.NullMarked;

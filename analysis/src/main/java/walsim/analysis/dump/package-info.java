/**
 * Formats WAL records as text and as JSON lines, in pg_waldump's format. Row data is never printed.
 * Imports {@code wal}, {@code analysis.names}, {@code cluster.catalog} and {@code server.output}.
 */
@NullMarked
package walsim.analysis.dump;

import org.jspecify.annotations.NullMarked;

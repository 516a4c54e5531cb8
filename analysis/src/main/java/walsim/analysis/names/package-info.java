/**
 * The names of the databases, relations and files that WAL records refer to, as of each LSN.
 * Imports {@code wal} and {@code cluster.catalog}.
 */
@NullMarked
package walsim.analysis.names;

import org.jspecify.annotations.NullMarked;

/**
 * The row changes of recorded WAL, grouped by transaction and in commit order. Rows are taken from
 * replayed pages, so wal_level = replica is sufficient. Builds on {@code replay} and {@code
 * catalog}.
 */
@NullMarked
package walsim.analysis.changes;

import org.jspecify.annotations.NullMarked;

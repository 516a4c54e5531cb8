/**
 * The parser and parse trees for the supported subset of PostgreSQL's SQL. May import value types
 * of {@code logical}, {@code engine} and {@code wal}, and does not import the executor.
 */
@NullMarked
package walsim.sql;

import org.jspecify.annotations.NullMarked;

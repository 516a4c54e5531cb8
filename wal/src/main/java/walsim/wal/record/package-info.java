/**
 * Record contents as immutable values. Each type owns one layout: {@code of} decodes it from a
 * record, and {@code toRecord} creates a builder for the records that the primary writes. The types
 * read the layouts of PostgreSQL 14 to 19 and write those of 15. Imports only {@code walsim.wal}.
 */
@NullMarked
package walsim.wal.record;

import org.jspecify.annotations.NullMarked;

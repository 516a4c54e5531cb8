/** Parses and formats times in a time zone. Imports {@code walsim.wal} and its records. */
@NullMarked
package walsim.wal.time;

import org.jspecify.annotations.NullMarked;

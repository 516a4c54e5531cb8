/**
 * Finds where a read of WAL starts and stops, by LSN, time or xid. Imports {@code walsim.wal}, its
 * records and its times.
 */
@NullMarked
package walsim.wal.range;

import org.jspecify.annotations.NullMarked;

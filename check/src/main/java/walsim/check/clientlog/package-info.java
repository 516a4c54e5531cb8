/**
 * The client log: the intents of clients and the outcomes acknowledged to them, stored separately
 * from the WAL as the input of the checks. A standby copies the log ahead of the WAL that it
 * describes. May import only the engine and wal modules.
 *
 * <p>A node starts a new file each time it starts as a primary. An entry whose LSN is past the
 * start of a later writer describes lost WAL, and is skipped.
 */
@NullMarked
package walsim.check.clientlog;

import org.jspecify.annotations.NullMarked;

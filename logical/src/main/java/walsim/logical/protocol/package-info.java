/**
 * The messages between a publisher and a subscriber, and their encoding. Reads no WAL and no
 * catalog. May import only engine and wal.
 */
@NullMarked
package walsim.logical.protocol;

import org.jspecify.annotations.NullMarked;

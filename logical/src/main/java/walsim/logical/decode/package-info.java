/**
 * Logical decoding: converts a node's WAL records into whole transactions, in commit order. Reads
 * only flushed WAL and the old catalog rows that the slot protects from vacuum, and takes no
 * heavyweight lock once the slot exists. May import the protocol package, engine and wal, but not
 * primary.
 */
@NullMarked
package walsim.logical.decode;

import org.jspecify.annotations.NullMarked;

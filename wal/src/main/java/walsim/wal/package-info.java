/**
 * The write-ahead log: LSNs, record framing, timelines, and the interfaces for reading and storing
 * WAL. No method blocks for new WAL. This package imports no other walsim package, and has no page
 * layouts or locks.
 */
@NullMarked
package walsim.wal;

import org.jspecify.annotations.NullMarked;

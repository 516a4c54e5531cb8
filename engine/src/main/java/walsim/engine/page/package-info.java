/**
 * The layouts of heap, B-tree and visibility map pages, and the edit that each block reference of a
 * record makes to its page. The primary and redo share those edits, so they cannot diverge. This
 * package acquires no locks: callers are responsible for the lock order. May import only {@code
 * wal}.
 */
@NullMarked
package walsim.engine.page;

import org.jspecify.annotations.NullMarked;

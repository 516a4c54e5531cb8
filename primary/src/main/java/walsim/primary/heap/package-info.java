/**
 * Modifies heap pages: inserts, updates, deletes, pruning and vacuum's two passes. Two pages are
 * locked in block order, and no index page is locked while a heap page's content lock is held. May
 * import {@code primary.log}, {@code engine} and {@code wal}.
 */
@NullMarked
package walsim.primary.heap;

import org.jspecify.annotations.NullMarked;

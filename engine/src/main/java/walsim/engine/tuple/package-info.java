/**
 * The columns of heap tuples, index tuples and composite values, with TOAST and decompression. May
 * import {@code wal}, {@code engine.error}, {@code engine.page} and {@code engine.type}.
 */
@NullMarked
package walsim.engine.tuple;

import org.jspecify.annotations.NullMarked;

/**
 * The bounded buffer pool and the relation files beneath it. A pin keeps a page in its buffer, the
 * content lock guards the page's bytes, and a cleanup lock is the exclusive content lock while the
 * holder has the only pin.
 *
 * <p>LWLock order: buffer-flush, content locks, buffer-mapping, then the WAL locks. May import
 * {@code engine.page}, {@code engine.runtime}, {@code engine.error} and {@code wal}.
 */
@NullMarked
package walsim.engine.buffer;

import org.jspecify.annotations.NullMarked;

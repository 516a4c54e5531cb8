/**
 * A node's WAL as a Chronicle Queue. Each excerpt is an {@link walsim.wal.queue.ExcerptHeader} and
 * one flushed batch. Chronicle has no checksums and stops silently at corruption, so a separate
 * file stores the flushed LSN. Chronicle does not exclude a second writer, so the caller must lock
 * the directory. Imports {@code walsim.wal} and Chronicle, and sets no system property.
 */
@NullMarked
package walsim.wal.queue;

import org.jspecify.annotations.NullMarked;

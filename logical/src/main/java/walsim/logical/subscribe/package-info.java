/**
 * The subscriber side of logical replication. Each subscription has an apply worker, which starts a
 * table sync worker for each table that is not ready. A subscription's catalog rows change only
 * under that subscription's lock, so the lock holder sees a stable state. May import protocol,
 * primary and the modules below it.
 */
@NullMarked
package walsim.logical.subscribe;

import org.jspecify.annotations.NullMarked;

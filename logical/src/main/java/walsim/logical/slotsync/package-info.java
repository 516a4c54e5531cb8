/**
 * Slot synchronization: a standby copies its primary's failover slots, so that their consumers can
 * continue after a promotion. May import the decode and protocol packages, engine and wal.
 */
@NullMarked
package walsim.logical.slotsync;

import org.jspecify.annotations.NullMarked;

/**
 * Recovery: the single redo loop for crash recovery, offline replay and streaming, and hot
 * standby's xid tracking, locks and conflicts. It runs on the startup thread, except for the WAL
 * receiver and where a class states otherwise. Imports {@code walsim.wal} and {@code
 * walsim.engine}, and never {@code walsim.primary}.
 */
@NullMarked
package walsim.standby;

import org.jspecify.annotations.NullMarked;

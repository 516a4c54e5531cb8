/**
 * Transaction status: the proc array, snapshots, the commit log, subtransaction parents and
 * two-phase state. A transaction's outcome is in the commit log before the transaction leaves the
 * proc array, so "not running and not committed" means aborted or crashed. Imports neither
 * sessions, locks, buffers nor scans.
 */
@NullMarked
package walsim.engine.xact;

import org.jspecify.annotations.NullMarked;

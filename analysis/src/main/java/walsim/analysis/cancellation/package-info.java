/**
 * Explains the recovery conflicts in a standby's log by the records in its primary's WAL. Imports
 * {@code analysis.serverlog}, {@code analysis.forecast} and lower modules.
 */
@NullMarked
package walsim.analysis.cancellation;

import org.jspecify.annotations.NullMarked;

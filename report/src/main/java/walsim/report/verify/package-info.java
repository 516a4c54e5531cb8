/**
 * Draws the restorable ranges of backups for the HTML page. Imports {@code report} and {@code
 * analysis}.
 */
@NullMarked
package walsim.report.verify;

import org.jspecify.annotations.NullMarked;

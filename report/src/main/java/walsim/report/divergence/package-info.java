/**
 * Draws the transactions that a failover lost, for the HTML page. Imports {@code report} and {@code
 * analysis}.
 */
@NullMarked
package walsim.report.divergence;

import org.jspecify.annotations.NullMarked;

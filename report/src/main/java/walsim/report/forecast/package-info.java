/**
 * Draws conflict events and forecasts for the HTML page. Imports {@code report} and {@code
 * analysis}.
 */
@NullMarked
package walsim.report.forecast;

import org.jspecify.annotations.NullMarked;

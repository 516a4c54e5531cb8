/**
 * Renders results as one self-contained HTML page. The page has no script, and the templates escape
 * every value, so text from the input cannot inject markup. May import any lower module, and {@code
 * report.text}.
 */
@NullMarked
package walsim.report;

import org.jspecify.annotations.NullMarked;

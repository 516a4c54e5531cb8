/**
 * Builds the sections of the page of a replay. Imports the other report packages and {@code
 * analysis}.
 */
@NullMarked
package walsim.report.replay;

import org.jspecify.annotations.NullMarked;

/**
 * Converts traces and transcripts of scenario runs into report sections. It imports {@code
 * walsim.report} and the simulator; {@code walsim.report} does not import it.
 */
@NullMarked
package walsim.report.trace;

import org.jspecify.annotations.NullMarked;

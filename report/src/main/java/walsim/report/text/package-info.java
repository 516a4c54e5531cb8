/** Renders typed results as text for a terminal. May import any module below {@code report}. */
@NullMarked
package walsim.report.text;

import org.jspecify.annotations.NullMarked;

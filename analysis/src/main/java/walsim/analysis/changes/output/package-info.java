/**
 * Writes row changes as listings and as SQL scripts, from tuple bytes directly into byte buffers.
 */
@NullMarked
package walsim.analysis.changes.output;

import org.jspecify.annotations.NullMarked;

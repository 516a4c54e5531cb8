/**
 * Runs the SQL executor on the tables of a recorded cluster, and formats its rows. May import the
 * packages {@code catalog}, {@code index} and {@code replay}, and the modules below.
 */
@NullMarked
package walsim.analysis.query;

import org.jspecify.annotations.NullMarked;

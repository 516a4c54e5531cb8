/**
 * Compares an old primary's WAL with its successor's, and finds the work that a failover lost.
 * Imports {@code analysis.changes}, {@code analysis.replay} and lower packages.
 */
@NullMarked
package walsim.analysis.divergence;

import org.jspecify.annotations.NullMarked;

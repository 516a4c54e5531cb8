/**
 * Records the events of a simulated run as typed data, and summarizes them as text. It imports the
 * simulator, but neither the search nor the report packages.
 */
@NullMarked
package walsim.explore.trace;

import org.jspecify.annotations.NullMarked;

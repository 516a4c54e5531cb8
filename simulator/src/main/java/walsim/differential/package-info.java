/**
 * Runs generated scenarios on simulated nodes and on real PostgreSQL servers, compares what their
 * clients observe, and shrinks a difference. It imports the search, the generator, the simulator
 * and the driver of real servers. It names no variant: those come from the driver's version table.
 */
@NullMarked
package walsim.differential;

import org.jspecify.annotations.NullMarked;

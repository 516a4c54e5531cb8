/**
 * Runs a scenario's nodes and sessions on the deterministic runtime. The servers use the same
 * classes as live nodes; only threads, clock, disks and network are simulated. May import {@code
 * sim.runtime}, {@code scenario} and the modules below it, but not {@code explore} or {@code
 * generate}.
 */
@NullMarked
package walsim.sim;

import org.jspecify.annotations.NullMarked;

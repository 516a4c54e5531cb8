/**
 * The scenario model, transcripts, and the runner that executes a scenario on a {@link
 * walsim.scenario.Cluster} of simulated nodes or real servers. May import {@code walsim.check} and
 * the modules below it, but not the simulator.
 */
@NullMarked
package walsim.scenario;

import org.jspecify.annotations.NullMarked;

/**
 * A deterministic runtime that runs one thread at a time on a virtual clock. Every LWLock
 * operation, wait and lock-free access is a step, and a {@link
 * walsim.sim.runtime.SchedulingStrategy} selects the thread for each step. It imports the engine
 * and the scenario model, but not the simulated cluster or the search.
 *
 * <p>Only the carrier of the running thread accesses a simulation, so the only synchronization is
 * the transfer of control between carriers.
 */
@NullMarked
package walsim.sim.runtime;

import org.jspecify.annotations.NullMarked;

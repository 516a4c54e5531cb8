/**
 * Searches the interleavings of a scenario. It imports the simulator and the generator, and refers
 * to no variant and no report class.
 *
 * <p>Schedules run in parallel batches, and the results of a batch are processed in order. A seed
 * therefore determines the search for any number of threads.
 */
@NullMarked
package walsim.explore;

import org.jspecify.annotations.NullMarked;

/**
 * Checks a run from its transcript alone: the clients' requests, their outcomes, and the order of
 * their starts and ends. So the same checks apply to real servers and to simulated nodes. It reads
 * no WAL and no state of a node.
 */
@NullMarked
package walsim.scenario.judge;

import org.jspecify.annotations.NullMarked;

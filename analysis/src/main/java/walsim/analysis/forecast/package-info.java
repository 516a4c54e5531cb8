/**
 * Forecasts recovery conflicts from WAL alone. A standby replays the WAL once, without pages, to
 * collect the conflict events; each delay is then simulated on those. WAL gives only bounds for
 * times, so a verdict is definite only if it holds for all times within them. Imports {@code
 * cluster.catalog}, {@code standby}, {@code server.output} and lower modules.
 */
@NullMarked
package walsim.analysis.forecast;

import org.jspecify.annotations.NullMarked;

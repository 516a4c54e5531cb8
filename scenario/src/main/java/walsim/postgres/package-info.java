/**
 * Runs scenarios on temporary PostgreSQL servers. They need only {@code initdb}, {@code pg_ctl} and
 * {@code postgres}, listen on no TCP port, and write only to their temporary directory. Server
 * state, not elapsed time, determines whether a step has finished or is blocked. May import {@code
 * walsim.scenario} and what that may import.
 */
@NullMarked
package walsim.postgres;

import org.jspecify.annotations.NullMarked;

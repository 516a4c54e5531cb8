/**
 * Rewinds a diverged node so that it can follow another one, by the method of pg_rewind. Shared by
 * live and simulated nodes; may import {@code walsim.server}, but not its transports.
 */
@NullMarked
package walsim.server.rewind;

import org.jspecify.annotations.NullMarked;

/**
 * The state of a node as records for results. Imports {@code walsim.server}, {@code
 * walsim.server.output} and the modules below them.
 */
@NullMarked
package walsim.server.status;

import org.jspecify.annotations.NullMarked;

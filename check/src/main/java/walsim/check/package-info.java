/**
 * The reference model, the checks, and the query threads that run them. A check compares what a
 * client or an inspector can observe with the clients' requests and outcomes, never with the WAL.
 * May import the server and the modules below it, but no variant.
 */
@NullMarked
package walsim.check;

import org.jspecify.annotations.NullMarked;

/**
 * The publisher side of logical replication: publications, the SQL slot functions, and one sender
 * per subscriber connection. May import decode, protocol, primary and the modules below it.
 */
@NullMarked
package walsim.logical.publish;

import org.jspecify.annotations.NullMarked;

/**
 * Runs and audits a failover between two nodes in child JVMs. Imports the server, check and report
 * modules.
 */
@NullMarked
package walsim.failover;

import org.jspecify.annotations.NullMarked;

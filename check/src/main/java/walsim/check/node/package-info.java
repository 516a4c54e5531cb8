/**
 * Attaches the workload, the client log and the checks to a live server, and defines the results of
 * the live node commands. Imports the other check packages and the server module.
 */
@NullMarked
package walsim.check.node;

import org.jspecify.annotations.NullMarked;

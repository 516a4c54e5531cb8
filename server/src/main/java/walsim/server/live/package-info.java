/**
 * A node as a process with a data directory. Nodes communicate only through files: a standby reads
 * its upstream's WAL queue, and writes replies and requests in the upstream's directory. No node
 * listens on a socket. Imports the other server packages and the live runtime.
 */
@NullMarked
package walsim.server.live;

import org.jspecify.annotations.NullMarked;

/**
 * Runs a scenario on live nodes, each in a child JVM. Sessions use the wire protocol, and node
 * commands use signals and control requests. May import {@code failover}, {@code postgres}, {@code
 * scenario} and the modules below them.
 */
@NullMarked
package walsim.live;

import org.jspecify.annotations.NullMarked;

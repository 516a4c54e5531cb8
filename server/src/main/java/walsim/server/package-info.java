/**
 * One node on any runtime: its lifecycle, base backups and the start of a standby. Imports the
 * standby, primary and logical modules, and no workload or check: those attach through {@link
 * walsim.server.ServerListener}.
 */
@NullMarked
package walsim.server;

import org.jspecify.annotations.NullMarked;

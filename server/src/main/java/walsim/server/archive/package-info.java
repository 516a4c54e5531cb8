/** Copies a node's complete WAL segments to an archive. Imports no other package of the server. */
@NullMarked
package walsim.server.archive;

import org.jspecify.annotations.NullMarked;

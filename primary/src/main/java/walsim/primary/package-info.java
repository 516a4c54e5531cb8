/**
 * The write path. {@link walsim.primary.Primary} takes over a node at the end of recovery, and
 * {@link walsim.primary.WriteStatements} is the write API of its sessions. May import its
 * subpackages, {@code engine} and {@code wal}, but never {@code standby}.
 */
@NullMarked
package walsim.primary;

import org.jspecify.annotations.NullMarked;

/**
 * Writing WAL: insertion, group commit, sending, and synchronous replication. May import {@code
 * engine} and {@code wal}, and no other package of {@code primary}.
 */
@NullMarked
package walsim.primary.log;

import org.jspecify.annotations.NullMarked;

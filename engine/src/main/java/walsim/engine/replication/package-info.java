/**
 * Replication state that primaries and standbys share: a standby's WAL stream and its status
 * replies, WAL senders, synchronous standbys and replication slots. Imports the engine's runtime,
 * settings, errors and proc array.
 */
@NullMarked
package walsim.engine.replication;

import org.jspecify.annotations.NullMarked;

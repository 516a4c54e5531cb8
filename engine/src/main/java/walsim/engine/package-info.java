/**
 * The code that a primary and a standby share. {@link walsim.engine.Engine} is one node's shared
 * memory. Every LWLock, wait, clock, thread, lock-free field and file comes from {@code
 * engine.runtime}. May import its subpackages and {@code wal}.
 *
 * <p>Clients use the engine through sessions. A session can read once the node accepts connections,
 * and write once the node has a {@link walsim.engine.WriteAccess}, even in a transaction that began
 * during recovery.
 */
@NullMarked
package walsim.engine;

import org.jspecify.annotations.NullMarked;

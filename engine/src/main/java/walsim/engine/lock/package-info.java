/**
 * The heavyweight lock manager: modes, fair wait queues and deadlock detection. One LWLock guards
 * all its state. It never waits for a heavyweight lock: it grants or enqueues a request, and
 * signals the owner when the outcome changes. May import {@code engine.runtime}, {@code
 * engine.error} and {@code wal}.
 */
@NullMarked
package walsim.engine.lock;

import org.jspecify.annotations.NullMarked;

/**
 * The runtime on JVM threads, system clocks and operating system files. May import {@code
 * engine.runtime} and {@code wal}.
 */
@NullMarked
package walsim.engine.runtime.live;

import org.jspecify.annotations.NullMarked;

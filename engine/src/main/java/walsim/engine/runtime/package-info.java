/**
 * The engine's only access to concurrency, time, randomness and files. Engine code never tests
 * which implementation it runs on. May import {@code wal} and {@code engine.settings}.
 */
@NullMarked
package walsim.engine.runtime;

import org.jspecify.annotations.NullMarked;

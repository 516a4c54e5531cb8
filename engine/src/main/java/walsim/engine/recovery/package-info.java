/**
 * WAL archives, and what statements can read and control of recovery and archiving. Imports only
 * {@code walsim.wal}.
 */
@NullMarked
package walsim.engine.recovery;

import org.jspecify.annotations.NullMarked;

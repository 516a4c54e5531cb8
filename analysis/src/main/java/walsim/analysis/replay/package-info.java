/**
 * Replays recorded WAL offline, optionally onto a base backup, and never writes to the inputs.
 * Imports {@code cluster.backup}, {@code analysis.forecast}, {@code check} and lower modules.
 */
@NullMarked
package walsim.analysis.replay;

import org.jspecify.annotations.NullMarked;

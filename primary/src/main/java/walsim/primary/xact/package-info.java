/**
 * Starting and ending transactions on a primary: xids, commits, two-phase commit, checkpoints. May
 * import {@code primary.log}, {@code primary.heap}, {@code engine} and {@code wal}.
 */
@NullMarked
package walsim.primary.xact;

import org.jspecify.annotations.NullMarked;

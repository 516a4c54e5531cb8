/**
 * Exports a scenario as a stand-alone bash script for real servers. The script's functions are this
 * package's resources, and its settings and SQL are the driver's. May import {@code
 * walsim.postgres} and what that may import.
 */
@NullMarked
package walsim.postgres.script;

import org.jspecify.annotations.NullMarked;

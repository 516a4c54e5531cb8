/**
 * The settings of a node and of its sessions, with PostgreSQL's names, units and spellings. May
 * import {@code engine.error}, {@code engine.runtime} and {@code wal}.
 */
@NullMarked
package walsim.engine.settings;

import org.jspecify.annotations.NullMarked;

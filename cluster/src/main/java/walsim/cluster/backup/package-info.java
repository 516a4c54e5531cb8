/**
 * Reads backups as pg_basebackup, pgBackRest, Barman and WAL-G store them, and selects one from a
 * repository. Imports {@code engine} and {@code wal}.
 */
@NullMarked
package walsim.cluster.backup;

import org.jspecify.annotations.NullMarked;

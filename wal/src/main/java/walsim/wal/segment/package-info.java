/**
 * PostgreSQL's file formats: WAL segments, {@code pg_control} and {@code backup_label}. Imports
 * {@code walsim.wal} and {@code walsim.wal.record}. It must not load Chronicle, whose start-up
 * takes longer than many replays.
 */
@NullMarked
package walsim.wal.segment;

import org.jspecify.annotations.NullMarked;

package walsim.wal;

/**
 * The start of a timeline in stored WAL.
 *
 * @param parent the parent timeline, or 0 if no readable history file names it
 * @param lsn the switch point, or {@link Lsn#NONE} if the parent is unknown
 * @param followed whether reads follow this timeline
 */
public record TimelineFork(int timeline, int parent, long lsn, boolean followed) {}

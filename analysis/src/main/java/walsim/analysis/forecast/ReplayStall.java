package walsim.analysis.forecast;

/**
 * A wait of replay at a conflict event.
 *
 * @param until the approximate end of the wait
 * @param lag the replay lag that the wait causes
 */
public record ReplayStall(long until, Interval lag) {}

package walsim.analysis.verify;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.server.output.LsnValue;
import walsim.wal.time.TimeValue;

/**
 * Whether one backup restores.
 *
 * @param consistentLsn null if recovery does not become consistent
 * @param restorableFrom the earliest recovery_target_time; null if {@code range} is
 * @param restorableUntil the time of the last commit that a restore recovers; null likewise
 * @param range the targets that a restore can reach; null if the backup itself is damaged
 * @param problems the first {@link FindingCollector#MAX_LISTED}, of {@code problemCount}
 * @param warnings what deserves attention, but does not prevent a restore
 * @param unchecked what this verification could not prove
 */
public record BackupResult(
    String name,
    String format,
    String location,
    boolean ok,
    Verdict verdict,
    @Nullable LsnValue consistentLsn,
    @Nullable TimeValue restorableFrom,
    @Nullable TimeValue restorableUntil,
    @Nullable Range range,
    int problemCount,
    List<Problem> problems,
    List<String> warnings,
    List<String> unchecked,
    Counts checked) {
  /** The outcome for one backup. */
  public enum Verdict {
    RESTORES,
    FAILED,
    /** The backup has a format that walsim does not read. */
    NOT_CHECKED
  }

  /** The restorable range in LSNs, and why it ends. */
  public record Range(int timeline, LsnValue fromLsn, LsnValue untilLsn, Limit limit) {}

  /** What ends a restorable range. */
  public enum Limit {
    END_OF_WAL,
    TARGET,
    /** The WAL up to a later backup has expired. */
    RETENTION,
    /** WAL is missing or corrupted. */
    DAMAGED_WAL
  }

  /** The amount of work. */
  public record Counts(
      long files, long bytes, long pages, long walBytes, long relations, long indexes) {}
}

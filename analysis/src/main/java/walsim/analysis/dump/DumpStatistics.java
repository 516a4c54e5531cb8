package walsim.analysis.dump;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.analysis.WalExtent;
import walsim.server.output.LsnValue;
import walsim.wal.time.TimeValue;

/**
 * The result of {@code walsim dump --stats}. Component names are JSON keys, and the maps' keys are
 * pg_waldump's names of record kinds.
 *
 * @param recordBytes excludes the full-page images
 * @param startLsn the first record of the range; null if it has none
 * @param firstTime null, like {@code endTime}, if no record of the range has a time
 * @param grouped null without {@code --by}
 */
public record DumpStatistics(
    Map<String, Long> records,
    Map<String, Long> recordBytes,
    Map<String, Long> imageBytes,
    @Nullable LsnValue startLsn,
    @Nullable TimeValue firstTime,
    @Nullable TimeValue endTime,
    @JsonUnwrapped @Nullable Groups grouped,
    WalExtent wal) {
  /**
   * The groups of {@code --by}. Their sums equal the totals.
   *
   * @param omittedGroups the number of small groups that were summed into one
   */
  public record Groups(Grouping by, List<RecordGroup> groups, long omittedGroups) {}
}

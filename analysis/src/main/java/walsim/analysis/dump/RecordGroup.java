package walsim.analysis.dump;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.server.output.LsnValue;
import walsim.wal.time.TimeValue;

/**
 * The records of one relation, transaction or minute. Component names are JSON keys.
 *
 * @param recordBytes excludes the full-page images
 * @param imageShare the images' fraction of all bytes, from 0 to 1
 * @param details null for a group of the remaining records, whose name is in parentheses
 */
public record RecordGroup(
    String name,
    long records,
    long recordBytes,
    long imageBytes,
    double imageShare,
    @JsonUnwrapped @Nullable Details details) {

  /** What is known of a group's subject. */
  public sealed interface Details {}

  /**
   * A relation with a known name.
   *
   * @param table the table of an index or a TOAST table; otherwise the relation itself
   */
  public record RelationDetails(String kind, String table) implements Details {}

  /**
   * A top-level transaction, or a subtransaction that WAL does not link to its parent.
   *
   * @param outcome {@code committed}, {@code aborted}, {@code prepared} or {@code unfinished}
   * @param endLsn null, like {@code time}, if it is unfinished
   * @param table the table, with its indexes, for which it wrote the most bytes; null if none
   */
  public record TransactionDetails(
      long xid,
      String outcome,
      @Nullable LsnValue endLsn,
      @Nullable TimeValue time,
      @Nullable String table)
      implements Details {}

  /** The minute that begins at {@code time}. */
  public record MinuteDetails(TimeValue time, LsnValue firstLsn) implements Details {}

  static RecordGroup of(
      String name, long records, long recordBytes, long imageBytes, @Nullable Details details) {
    double imageShare = Math.round(1e4 * imageBytes / Math.max(1, recordBytes + imageBytes)) / 1e4;
    return new RecordGroup(name, records, recordBytes, imageBytes, imageShare, details);
  }

  public static RecordGroup sum(String name, List<RecordGroup> groups) {
    return of(
        name,
        groups.stream().mapToLong(RecordGroup::records).sum(),
        groups.stream().mapToLong(RecordGroup::recordBytes).sum(),
        groups.stream().mapToLong(RecordGroup::imageBytes).sum(),
        null);
  }

  public long getTotalBytes() {
    return recordBytes + imageBytes;
  }
}

package walsim.wal.record;

import java.util.stream.IntStream;
import walsim.wal.ByteReader;
import walsim.wal.PostgresVersion;

/**
 * The fields of a commit, abort or prepare record that only {@code dump} prints.
 *
 * @param statistics kind, database and object of each statistics entry that this outcome drops
 * @param abortStatistics the entries to drop if a prepared transaction is rolled back
 * @param invalidatesInitFile whether the relation cache init file of {@code database} and {@code
 *     tablespace} is removed
 */
public record TransactionEndDetails(
    int[] statistics,
    int[] abortStatistics,
    boolean invalidatesInitFile,
    int database,
    int tablespace,
    boolean requestsApplyFeedback,
    boolean forcesSync) {
  public static final int STATISTICS_FIELDS = 3;

  static final TransactionEndDetails NONE =
      new TransactionEndDetails(new int[0], new int[0], false, 0, 0, false, false);

  /**
   * Reads {@code count} entries. It keeps the lower half of an 8-byte object id, since the upper
   * half is 0 for every object that a transaction drops.
   */
  static int[] readStatistics(ByteReader in, int count, PostgresVersion version) {
    int logged = version.recordLayouts().statisticsItemSize() / Integer.BYTES;
    int[] all = in.readInt32Array(count * logged);
    return IntStream.range(0, all.length)
        .filter(i -> i % logged < STATISTICS_FIELDS)
        .map(i -> all[i])
        .toArray();
  }
}

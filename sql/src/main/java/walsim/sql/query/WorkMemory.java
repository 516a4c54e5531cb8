package walsim.sql.query;

import java.nio.channels.FileChannel;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import walsim.wal.FileIo;

/**
 * The resources of the sorts and groupings of a query.
 *
 * @param maxBytes the estimated heap size of the rows that one step may keep, as work_mem
 * @param temporaryFiles opens a new, empty file that no longer exists once it is closed
 * @param usageListener receives each change of the bytes that a step has reserved
 */
public record WorkMemory(
    long maxBytes, Supplier<FileChannel> temporaryFiles, LongConsumer usageListener) {
  /** PostgreSQL's default work_mem is 4 MB, but its rows are about a quarter of the size. */
  public static final WorkMemory DEFAULT =
      new WorkMemory(16 << 20, () -> FileIo.openTemporaryFile("walsim-sort"));

  public WorkMemory(long maxBytes, Supplier<FileChannel> temporaryFiles) {
    this(maxBytes, temporaryFiles, _ -> {});
  }

  public WorkMemory withUsageListener(LongConsumer listener) {
    return new WorkMemory(maxBytes, temporaryFiles, listener);
  }

  /** Returns the share of one of {@code count} steps that run together. */
  WorkMemory divide(int count) {
    return new WorkMemory(maxBytes / Math.max(count, 1), temporaryFiles, usageListener);
  }
}

package walsim.analysis.replay;

import java.nio.file.Path;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import walsim.engine.page.Page;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.wal.range.RecoveryTarget;

/**
 * The options of an offline replay.
 *
 * @param baseDirectory the directory of the files to replay onto, or null
 * @param clientLogDirectory a node directory whose client log describes the WAL, or null
 * @param zone the zone of the times in the result
 * @param pagesDirectory the output directory for the changed relations, or null
 */
public record ReplayOptions(
    @Nullable Path baseDirectory,
    @Nullable Path clientLogDirectory,
    long fromLsn,
    RecoveryTarget target,
    ZoneId zone,
    boolean promote,
    int readerCount,
    @Nullable Path pagesDirectory,
    Settings settings,
    long seed) {

  /**
   * Uses half the heap for the buffer pool, and sets each limit at least as high as a primary's can
   * be.
   */
  public static Settings createDefaultSettings() {
    long pages = Math.max(64, Runtime.getRuntime().maxMemory() / 2 / Page.SIZE);
    return Settings.DEFAULTS
        .with(Setting.SHARED_BUFFERS, Long.toString(pages))
        .with(Setting.MAX_CONNECTIONS, "262143")
        .with(Setting.MAX_PREPARED_TRANSACTIONS, "262143")
        .with(Setting.MAX_LOCKS_PER_TRANSACTION, "100000000")
        .with(Setting.MAX_STANDBY_ARCHIVE_DELAY, "100ms");
  }
}

package walsim.analysis.verify;

import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.analysis.replay.WalOpener;
import walsim.wal.range.RecoveryTarget;
import walsim.wal.segment.SegmentFiles;

/**
 * The inputs of a verification.
 *
 * @param walPaths the WAL, as {@link WalOpener} takes it
 * @param base one backup or a repository; null for the repository that has the WAL
 * @param timeline {@link SegmentFiles#LATEST_TIMELINE}, or the one to follow
 * @param checksIndexedRows whether to look up each row in the B-trees of its table
 * @param zone the zone of the result's times
 */
public record VerifyOptions(
    List<Path> walPaths,
    @Nullable Path base,
    int timeline,
    RecoveryTarget target,
    boolean checksIndexedRows,
    ZoneId zone,
    VerifyListener listener) {
  VerifyOptions withWal(Path wal) {
    return new VerifyOptions(
        List.of(wal), base, timeline, target, checksIndexedRows, zone, listener);
  }
}

package walsim.live;

import java.nio.file.Path;
import java.util.List;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.server.live.ControlRequest;
import walsim.server.status.ServerStatus;
import walsim.wal.FileIo;
import walsim.wal.WalLayout;

/** The directories of a scenario's archives, and the progress of live nodes in them. */
final class LiveArchives {
  private static final WalLayout LAYOUT = WalLayout.DEFAULT;
  private static final int TIMELINE_DIGITS = 8;

  private LiveArchives() {}

  /** Returns {@code assignment}, with a directory in place of the name of an archive. */
  static String mapSetting(String assignment, Path scratchDirectory) {
    Settings parsed = Settings.DEFAULTS.with(List.of(assignment));
    for (Setting setting : List.of(Setting.ARCHIVE_TO, Setting.RESTORE_FROM)) {
      if (parsed.isOn(setting)) {
        Path directory =
            scratchDirectory.resolve(parsed.getText(setting).replaceAll("\\W", "_") + ".archive");
        FileIo.createDirectory(directory);
        return setting.label() + "=" + directory;
      }
    }
    return assignment;
  }

  /** Whether {@code node} has completed a segment that it has not archived yet. */
  static boolean hasPendingSegment(LiveNode node) {
    Settings settings = node.getSettings();
    if (!node.isRunning() || !settings.isOn(Setting.ARCHIVE_TO)) {
      return false;
    }
    ServerStatus status = node.sendRequest(ControlRequest.STATUS);
    long lastSegment = LAYOUT.getSegmentNumber(status.replayLsn().value()) - 1;
    return status.recoveryEndLsn() != null
        && lastSegment >= LAYOUT.getSegmentNumber(status.recoveryEndLsn().value())
        && !hasSegment(settings.getText(Setting.ARCHIVE_TO), lastSegment, status.timeline(), true);
  }

  /** Whether the archive from which a standby restores has the WAL that follows {@code status}. */
  static boolean hasUnreplayedSegment(Settings settings, ServerStatus status) {
    return settings.isOn(Setting.RESTORE_FROM)
        && hasSegment(
            settings.getText(Setting.RESTORE_FROM),
            LAYOUT.getSegmentNumber(status.replayLsn().value()),
            status.timeline(),
            !settings.isAssigned(Setting.RECOVERY_TARGET_TIMELINE));
  }

  private static boolean hasSegment(
      String directory, long segment, int timeline, boolean acceptsLaterTimeline) {
    String name = LAYOUT.formatSegmentName(timeline, segment);
    return FileIo.listDirectory(Path.of(directory)).stream()
        .map(file -> file.getFileName().toString())
        .anyMatch(other ->
            acceptsLaterTimeline
                ? other.endsWith(name.substring(TIMELINE_DIGITS)) && other.compareTo(name) >= 0
                : other.equals(name));
  }
}

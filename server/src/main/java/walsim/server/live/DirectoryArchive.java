package walsim.server.live;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.recovery.WalArchive;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.live.DirectoryDisk;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.wal.FileIo;
import walsim.wal.FileSource;
import walsim.wal.HistoryFiles;
import walsim.wal.InputException;
import walsim.wal.OwnerOnlyMode;
import walsim.wal.ReadableWal;
import walsim.wal.TimelineHistory;
import walsim.wal.WalLayout;
import walsim.wal.WalSource;
import walsim.wal.segment.SegmentExport;
import walsim.wal.segment.SegmentFiles;

/**
 * An archive in a directory, with PostgreSQL 15's segment and history files. Its subdirectory
 * {@code walsim} has the files of the node's extension, once for each timeline.
 */
final class DirectoryArchive implements WalArchive {
  private static final String EXTENSION_DIRECTORY = "walsim";

  private final Path directory;
  private final long systemId;
  private final Disk nodeDisk;
  private final NodeExtension<?> extension;

  DirectoryArchive(Path directory, long systemId, Disk nodeDisk, NodeExtension<?> extension) {
    this.directory = directory;
    this.systemId = systemId;
    this.nodeDisk = nodeDisk;
    this.extension = extension;
  }

  /**
   * Creates the directory of walsim.archive_to for its owner alone, and requires that of
   * walsim.restore_from.
   */
  static void prepareDirectories(Settings settings, boolean isStandby) {
    Path destination = Path.of(settings.getText(Setting.ARCHIVE_TO));
    if (settings.isOn(Setting.ARCHIVE_TO) && !settings.isOn(Setting.ARCHIVE_MODE)) {
      throw new InputException("walsim.archive_to needs archive_mode=on or archive_mode=always");
    }
    if (settings.isOn(Setting.ARCHIVE_TO)) {
      createPrivateDirectory(destination);
    }
    Path source = Path.of(settings.getText(Setting.RESTORE_FROM));
    if (isStandby && settings.isOn(Setting.RESTORE_FROM) && !Files.isDirectory(source)) {
      throw new InputException("walsim.restore_from names " + source + ", which is no directory");
    }
  }

  private static void createPrivateDirectory(Path path) {
    if (!Files.isDirectory(path)) {
      FileIo.run(() -> Files.createDirectories(path, OwnerOnlyMode.DIRECTORY));
    }
  }

  @Override
  public void storeHistory(TimelineHistory history) {
    storeFile(HistoryFiles.formatFileName(history.timeline()), HistoryFiles.encode(history));
  }

  @Override
  public void storeSegment(ReadableWal wal, int timeline, long segment) {
    String name = wal.layout().formatSegmentName(timeline, segment);
    byte[] contents = SegmentExport.encodeSegment(wal, segment);
    WalArchive.requireTimeline(wal, timeline, segment);
    if (!isStored(name, contents)) {
      createPrivateDirectory(directory.resolve(EXTENSION_DIRECTORY));
      try (Disk archiveDisk = openExtensionDisk(timeline)) {
        extension.copyArchivedFiles(nodeDisk, archiveDisk);
        archiveDisk.force();
      }
      storeFile(name, contents);
    }
  }

  /** Throws if the file exists with other contents, or if the directory is missing. */
  private boolean isStored(String name, byte[] contents) {
    Path file = directory.resolve(name);
    if (!Files.isDirectory(directory)) {
      throw new InputException("the archive " + directory + " is no directory");
    }
    boolean exists = Files.exists(file);
    if (exists
        && !Arrays.equals(contents, FileIo.readBounded(file, WalLayout.DEFAULT.segmentSize()))) {
      throw WalArchive.createConflictError(file.toString());
    }
    return exists;
  }

  /** Links a temporary file of mode 0600, because a rename could replace another node's file. */
  private void storeFile(String name, byte[] contents) {
    if (isStored(name, contents)) {
      return;
    }
    Path temporary = FileIo.call(() -> Files.createTempFile(directory, ".", ".tmp"));
    try {
      FileIo.run(temporary, () -> Files.write(temporary, contents));
      FileIo.syncPath(temporary);
      FileIo.run(() -> Files.createLink(directory.resolve(name), temporary));
    } finally {
      FileIo.deleteTree(temporary);
    }
    FileIo.syncPath(directory);
  }

  @Override
  public @Nullable TimelineHistory readHistory(int timeline) {
    Path file = getHistoryFile(timeline);
    return timeline > 1 && Files.exists(file)
        ? HistoryFiles.read(file, FileSource.FILE_SYSTEM)
        : null;
  }

  @Override
  public boolean hasSegment(int timeline, long segment) {
    return Files.exists(getSegmentFile(timeline, segment));
  }

  @Override
  public WalSource readSegment(TimelineHistory history, long segment, long fromLsn) {
    var files = new ArrayList<>(List.of(getSegmentFile(history.timeline(), segment)));
    long startLsn = WalLayout.DEFAULT.getSegmentStartLsn(segment);
    if (fromLsn < startLsn) {
      files.addFirst(getSegmentFile(history.getTimelineAt(startLsn - 1), segment - 1));
    }
    if (history.timeline() > 1) {
      files.add(getHistoryFile(history.timeline()));
    }
    var wal = new SegmentFiles(directory.toString(), files, history.timeline());
    NodeDirectory.requireSameSystem(wal.name(), wal.systemId(), "this node", systemId);
    return wal.read(fromLsn);
  }

  @Override
  public void onSegmentAccepted(int timeline, long segment) {
    try (Disk archiveDisk = openExtensionDisk(timeline)) {
      extension.copyArchivedFiles(archiveDisk, nodeDisk);
    }
  }

  private Disk openExtensionDisk(int timeline) {
    return new DirectoryDisk(
        directory.resolve(EXTENSION_DIRECTORY).resolve(Integer.toString(timeline)), true);
  }

  private Path getHistoryFile(int timeline) {
    return directory.resolve(HistoryFiles.formatFileName(timeline));
  }

  private Path getSegmentFile(int timeline, long segment) {
    return directory.resolve(WalLayout.DEFAULT.formatSegmentName(timeline, segment));
  }
}

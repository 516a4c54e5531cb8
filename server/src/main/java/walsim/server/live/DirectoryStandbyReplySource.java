package walsim.server.live;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import walsim.engine.replication.SlotAdmission;
import walsim.engine.replication.StandbyReplySource;
import walsim.engine.replication.StandbyStatus;
import walsim.engine.runtime.NodeRuntime;
import walsim.wal.FileIo;

/** Reads the reply files that standbys have created in a node's directory. */
final class DirectoryStandbyReplySource implements StandbyReplySource {
  private static final long LISTING_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private final NodeDirectory directory;
  private final NodeRuntime runtime;
  private final Map<Path, OpenFile> openFiles = new LinkedHashMap<>();
  private long nextListingNanos;

  private static final class OpenFile {
    final String name;
    final StandbyReplyFile replyFile;
    StandbyReplyFile.@Nullable Reading latest;

    OpenFile(Path path, StandbyReplyFile replyFile) {
      this.name = String.valueOf(path.getFileName());
      this.replyFile = replyFile;
    }
  }

  DirectoryStandbyReplySource(NodeDirectory directory, NodeRuntime runtime) {
    this.directory = directory;
    this.runtime = runtime;
  }

  @Override
  public List<StandbyStatus> poll() {
    if (runtime.nanoTime() >= nextListingNanos) {
      nextListingNanos = runtime.computeDeadline(LISTING_INTERVAL_NANOS);
      listFiles();
    }
    var statuses = new ArrayList<StandbyStatus>(openFiles.size());
    for (OpenFile file : openFiles.values()) {
      file.latest = file.replyFile.read(file.name, file.latest, runtime.now());
      if (file.latest != null) {
        statuses.add(file.latest.status());
      }
    }
    return statuses;
  }

  @Override
  public boolean expectsReplies() {
    return !openFiles.isEmpty();
  }

  /** A killed standby's lock is free at once, as its socket would be closed. */
  private void listFiles() {
    List<Path> paths =
        FileIo.listDirectory(directory.getReplyDirectory()).stream()
            .filter(path -> !TemporaryFiles.isTemporary(path) && LivenessLock.isHeld(path))
            .toList();
    openFiles.keySet().retainAll(paths);
    for (Path path : paths) {
      openFiles.computeIfAbsent(
          path,
          _ -> StandbyReplyFile.open(path).map(file -> new OpenFile(path, file)).orElse(null));
    }
  }

  @Override
  public void sendAdmission(String connectionId, SlotAdmission admission) {
    for (OpenFile file : openFiles.values()) {
      if (file.latest != null && file.latest.status().connectionId().equals(connectionId)) {
        file.replyFile.writeAdmission(file.latest.generation(), admission);
      }
    }
  }
}

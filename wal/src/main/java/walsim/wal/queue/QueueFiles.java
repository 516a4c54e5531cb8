package walsim.wal.queue;

import java.nio.file.Path;
import java.util.List;
import walsim.wal.FileIo;

/** Identifies a queue's files by name, without loading Chronicle. */
public final class QueueFiles {
  private QueueFiles() {}

  /** Lists the queue files in {@code directory}, oldest first. */
  static List<Path> listFiles(Path directory) {
    return FileIo.listDirectory(directory).stream()
        .filter(file -> file.toString().endsWith(ChronicleQueueFactory.SUFFIX))
        .toList();
  }

  /** Lists the cycles of the files that have a header. */
  static List<Integer> listCycles(Path directory) {
    return listFiles(directory).stream()
        .filter(QueueHeaderValidator::hasHeader)
        .map(ChronicleQueueFactory::parseCycle)
        .toList();
  }

  public static boolean isQueue(List<Path> directoryEntries) {
    for (Path entry : directoryEntries) {
      if (entry.toString().endsWith(ChronicleQueueFactory.SUFFIX)) {
        return true;
      }
    }
    return false;
  }
}

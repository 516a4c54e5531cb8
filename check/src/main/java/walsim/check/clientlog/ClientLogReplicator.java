package walsim.check.clientlog;

import java.util.List;
import walsim.engine.runtime.Disk;
import walsim.wal.Lsn;

/**
 * Copies an upstream node's client log to a standby incrementally. Only the newest file can grow.
 */
public final class ClientLogReplicator {
  private final Disk source;
  private final Disk target;
  private String newestFile = "";
  private long copiedBytes;
  private boolean sourceHadNewest;

  /**
   * Resumes after the standby's last file. If it has none, first copies the upstream's {@link
   * ClientLogSnapshot}.
   */
  public ClientLogReplicator(Disk source, Disk target) {
    this.source = source;
    this.target = target;
    List<String> targetFiles = ClientLogFiles.listFiles(target);
    if (!targetFiles.isEmpty()) {
      newestFile = targetFiles.getLast();
      copiedBytes = target.size(ClientLogFiles.getPath(newestFile));
    } else if (source.size(ClientLogSnapshot.PATH) >= 0) {
      target.replace(ClientLogSnapshot.PATH, source.readAll(ClientLogSnapshot.PATH));
    }
  }

  /** Whether the source has no new entry or file. It takes fewer system calls than a copy. */
  public boolean isUpToDate() {
    return sourceHadNewest
        && source.size(ClientLogFiles.getPath(newestFile)) == copiedBytes
        && ClientLogFiles.listFilesFrom(source, newestFile).equals(List.of(newestFile));
  }

  /** Copies the new entries, and returns whether a new file was started. */
  public boolean copyNewEntries() {
    String before = newestFile;
    for (String name : ClientLogFiles.listFilesFrom(source, newestFile)) {
      String path = ClientLogFiles.getPath(name);
      copiedBytes = source.copy(path, name.equals(newestFile) ? copiedBytes : 0, target, path);
      newestFile = name;
      sourceHadNewest = true;
    }
    return !newestFile.equals(before);
  }

  /**
   * Whether the last update is known to be complete. False if the source's newest file was deleted,
   * because its writer continues to append to the unlinked file.
   */
  public boolean isSourceIntact() {
    return sourceHadNewest
        ? source.size(ClientLogFiles.getPath(newestFile)) >= 0
        : !ClientLogFiles.listFiles(source).isEmpty();
  }

  /**
   * Deletes the files of writers that started at or after {@code lsn}, where a standby resumes.
   * These files were copied ahead of their WAL, and the next upstream may have different files with
   * the same names.
   */
  public static void deleteWritersFrom(Disk disk, long lsn) {
    ClientLogFiles.listFiles(disk).stream()
        .filter(name -> ClientLogFiles.parseWriterLsn(name) >= lsn)
        .forEach(name -> disk.delete(ClientLogFiles.getPath(name)));
  }

  /** Deletes the whole client log. */
  public static void deleteAll(Disk disk) {
    deleteWritersFrom(disk, Lsn.NONE);
    disk.delete(ClientLogSnapshot.PATH);
  }

  /**
   * Completes each file from the target's first on. Unlike {@link #copyNewEntries}, it also fills
   * the gap that an upstream leaves after it has removed files.
   */
  public static void copyMissingEntries(Disk source, Disk target) {
    List<String> targetFiles = ClientLogFiles.listFiles(target);
    if (targetFiles.isEmpty()) {
      new ClientLogReplicator(source, target).copyNewEntries();
      return;
    }
    for (String name : ClientLogFiles.listFilesFrom(source, targetFiles.getFirst())) {
      String path = ClientLogFiles.getPath(name);
      source.copy(path, Math.max(0, target.size(path)), target, path);
    }
  }
}

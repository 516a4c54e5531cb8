package walsim.wal.queue;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import walsim.wal.FileIo;
import walsim.wal.Lsn;
import walsim.wal.MemoryWal;
import walsim.wal.WalBatch;
import walsim.wal.WalLayout;

/** A temporary directory, and WAL to store in a queue there. */
abstract class QueueFixture {
  final MemoryWal wal = new MemoryWal(WalLayout.DEFAULT, 1, Lsn.NONE);

  @TempDir Path directory;

  QueueStore openStore(long endLsn) {
    return QueueStore.open(directory, MemoryWal.SYSTEM_ID, endLsn, false);
  }

  /** Reopens the queue for writing, and appends and forces {@code batches}. */
  void storeBatches(long endLsn, List<WalBatch> batches) {
    try (QueueStore store = openStore(endLsn)) {
      batches.forEach(store::append);
      store.force();
    }
  }

  List<MemoryWal.Entry> readEntries(long lsn) {
    try (ReadOnlyQueueWal wal = ReadOnlyQueueWal.open(directory)) {
      return MemoryWal.readEntries(wal, lsn);
    }
  }

  List<Path> listQueueFiles() {
    return FileIo.listDirectory(directory).stream()
        .filter(file -> file.toString().endsWith(".cq4"))
        .toList();
  }
}

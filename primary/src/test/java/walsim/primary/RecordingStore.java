package walsim.primary;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import walsim.wal.MemoryWalStore;
import walsim.wal.RecordCursor;
import walsim.wal.RecordType;
import walsim.wal.WalBatch;
import walsim.wal.WalRecord;

/** A store that records the record types of each batch, and whose forces can be blocked. */
final class RecordingStore extends MemoryWalStore {
  final List<List<RecordType>> batches = new CopyOnWriteArrayList<>();

  /** A force waits until this future is complete. */
  volatile CompletableFuture<Boolean> forceAllowed = CompletableFuture.completedFuture(true);

  volatile Consumer<WalRecord> onRecord = _ -> {};
  volatile long sentLsn;

  long countRecords(RecordType type) {
    return batches.stream().flatMap(List::stream).filter(type::equals).count();
  }

  @Override
  public void append(WalBatch batch) {
    var types = new ArrayList<RecordType>();
    var cursor = new RecordCursor(this);
    cursor.open(batch);
    for (WalRecord record = cursor.next(); record != null; record = cursor.next()) {
      types.add(record.type());
      onRecord.accept(record);
    }
    batches.add(types);
    super.append(batch);
  }

  @Override
  public void force() {
    forceAllowed.join();
    super.force();
  }

  @Override
  public void publishSent(long lsn) {
    sentLsn = lsn;
  }
}

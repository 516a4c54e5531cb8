package walsim.wal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/** A node's WAL in memory. The tests of other modules get it from this module's test jar. */
public class MemoryWalStore implements WalStore {
  private final List<WalBatch> batches = Collections.synchronizedList(new ArrayList<>());
  private volatile TimelineHistory history = TimelineHistory.FIRST;
  private volatile long flushedLsn;

  /** Called with each batch before it is stored. */
  public volatile Consumer<WalBatch> onAppend = _ -> {};

  /** A copy that has the records up to the one that ends at {@code lsn}. */
  public MemoryWalStore copyTruncatedAt(long lsn) {
    var truncated = new MemoryWalStore();
    List.copyOf(batches).stream()
        .filter(batch -> batch.startLsn() < lsn)
        .forEach(batch -> truncated.batches.add(batch.sliceUntil(lsn, layout())));
    truncated.history = history;
    truncated.force();
    return truncated;
  }

  @Override
  public void append(WalBatch batch) {
    onAppend.accept(batch);
    byte[] bytes =
        Arrays.copyOfRange(batch.bytes(), batch.offset(), batch.offset() + batch.length());
    batches.add(
        new WalBatch(batch.timeline(), batch.startLsn(), batch.endLsn(), bytes, 0, bytes.length));
  }

  @Override
  public WalSource read(long lsn) {
    return new WalSource() {
      private int next;

      @Override
      public WalBatch poll() {
        while (next < batches.size()) {
          WalBatch batch = batches.get(next++);
          if (batch.endLsn() > lsn) {
            return batch.sliceFrom(lsn, layout());
          }
        }
        return null;
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void force() {
    flushedLsn = batches.isEmpty() ? Lsn.NONE : batches.getLast().endLsn();
  }

  @Override
  public long flushedLsn() {
    return flushedLsn;
  }

  /** Does nothing, because no standby streams this WAL. */
  @Override
  public void publishSent(long lsn) {}

  @Override
  public void switchTimeline(TimelineHistory next) {
    history = next;
  }

  @Override
  public TimelineHistory history() {
    return history;
  }

  @Override
  public WalLayout layout() {
    return WalLayout.DEFAULT;
  }

  @Override
  public long systemId() {
    return 1;
  }

  @Override
  public String name() {
    return "memory";
  }

  @Override
  public void close() {}
}

package walsim.postgres;

import java.util.Iterator;
import java.util.List;
import walsim.wal.PostgresVersion;
import walsim.wal.ReadableWal;
import walsim.wal.TimelineHistory;
import walsim.wal.WalBatch;
import walsim.wal.WalLayout;
import walsim.wal.WalSource;

/** A recording in memory, with batches that no reader has checked. */
public record InMemoryWal(ReadableWal original, List<WalBatch> batches) implements ReadableWal {
  public static final String NAME = "mangled";

  @Override
  public WalSource read(long lsn) {
    Iterator<WalBatch> rest =
        batches.stream()
            .map(batch -> batch.sliceFrom(lsn, layout()))
            .filter(batch -> batch.length() > 0)
            .iterator();
    return new WalSource() {
      @Override
      public WalBatch poll() {
        return rest.hasNext() ? rest.next() : null;
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public PostgresVersion version() {
    return original.version();
  }

  @Override
  public long systemId() {
    return original.systemId();
  }

  @Override
  public WalLayout layout() {
    return original.layout();
  }

  @Override
  public TimelineHistory history() {
    return original.history();
  }

  @Override
  public void close() {}
}

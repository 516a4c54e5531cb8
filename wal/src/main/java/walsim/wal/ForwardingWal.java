package walsim.wal;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The base of a decorator that changes only how a {@link ReadableWal} is read. */
public abstract class ForwardingWal implements ReadableWal {
  protected final ReadableWal wal;

  protected ForwardingWal(ReadableWal wal) {
    this.wal = wal;
  }

  /** Returns the source that a reader gets in place of {@code source}, and that closes it. */
  protected abstract WalSource decorate(WalSource source);

  @Override
  public final WalSource read(long lsn) {
    return decorate(wal.read(lsn));
  }

  @Override
  public final WalSource follow(long lsn, Runnable onIdle) {
    return decorate(wal.follow(lsn, onIdle));
  }

  @Override
  public String name() {
    return wal.name();
  }

  @Override
  public PostgresVersion version() {
    return wal.version();
  }

  @Override
  public long estimateEndLsn() {
    return wal.estimateEndLsn();
  }

  @Override
  public long systemId() {
    return wal.systemId();
  }

  @Override
  public WalLayout layout() {
    return wal.layout();
  }

  @Override
  public TimelineHistory history() {
    return wal.history();
  }

  @Override
  public List<TimelineFork> listForks() {
    return wal.listForks();
  }

  @Override
  public List<Path> listIgnoredFiles() {
    return wal.listIgnoredFiles();
  }

  @Override
  public Optional<ReadableWal> openAncestor(int timeline) {
    return wal.openAncestor(timeline);
  }

  @Override
  public long findGapLsn(long lsn) {
    return wal.findGapLsn(lsn);
  }

  @Override
  public void requireIntactFileAt(long lsn) {
    wal.requireIntactFileAt(lsn);
  }

  @Override
  public void close() {
    wal.close();
  }
}

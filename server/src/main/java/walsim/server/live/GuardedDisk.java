package walsim.server.live;

import java.util.List;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.live.DirectoryDisk;

/**
 * A disk whose operations fail when {@code guard} throws. The guard runs before each change, so
 * that none reaches another directory at the same path, and after each read, so that a file of a
 * moved directory is never mistaken for an empty file.
 */
record GuardedDisk(DirectoryDisk delegate, Runnable guard) implements Disk {
  @Override
  public long size(String path) {
    return validateResult(delegate.size(path));
  }

  @Override
  public List<String> list(String directory) {
    return validateResult(delegate.list(directory));
  }

  @Override
  public byte[] readAll(String path) {
    return validateResult(delegate.readAll(path));
  }

  @Override
  public void read(String path, long position, byte[] into) {
    delegate.read(path, position, into);
    guard.run();
  }

  /** A write to an open file resolves no path, so it skips the system call of the guard. */
  @Override
  public void write(String path, long position, byte[] from) {
    if (!delegate.isOpenForWriting(path)) {
      guard.run();
    }
    delegate.write(path, position, from);
  }

  @Override
  public void resize(String path, long size) {
    guard.run();
    delegate.resize(path, size);
  }

  @Override
  public void replace(String path, byte[] contents) {
    guard.run();
    delegate.replace(path, contents);
  }

  @Override
  public void delete(String path) {
    guard.run();
    delegate.delete(path);
  }

  /** The guard runs afterwards, because {@code delegate} silently skips missing files. */
  @Override
  public void force() {
    delegate.force();
    guard.run();
  }

  @Override
  public void close() {
    delegate.close();
  }

  private <T> T validateResult(T result) {
    guard.run();
    return result;
  }
}

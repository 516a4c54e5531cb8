package walsim.engine.runtime;

import java.util.List;

/** The base of a decorator, which passes each read operation to another disk. */
public abstract class ForwardingReadOnlyDisk implements ReadOnlyDisk {
  private final ReadOnlyDisk delegate;

  protected ForwardingReadOnlyDisk(ReadOnlyDisk delegate) {
    this.delegate = delegate;
  }

  @Override
  public long size(String path) {
    return delegate.size(path);
  }

  @Override
  public List<String> list(String directory) {
    return delegate.list(directory);
  }

  @Override
  public void read(String path, long position, byte[] destination) {
    delegate.read(path, position, destination);
  }

  @Override
  public void close() {
    delegate.close();
  }
}

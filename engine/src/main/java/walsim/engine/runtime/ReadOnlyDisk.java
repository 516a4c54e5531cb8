package walsim.engine.runtime;

import java.util.List;

/** The read operations of a {@link Disk}. Thread-safe. */
public interface ReadOnlyDisk extends AutoCloseable {
  /** Returns a file's size in bytes, or -1 if the file does not exist. */
  long size(String path);

  /** Returns the sorted names in a directory; empty if the directory does not exist. */
  List<String> list(String directory);

  /** Fills the array from {@code position}, with zeros for holes and past the end of the file. */
  void read(String path, long position, byte[] destination);

  @Override
  void close();
}

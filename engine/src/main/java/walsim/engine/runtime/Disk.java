package walsim.engine.runtime;

/**
 * A node's files, by paths such as {@code base/5/16384}. Thread-safe. A write creates its file and
 * the parent directories, and survives a power failure only after {@link #force}.
 */
public interface Disk extends ReadOnlyDisk {
  void write(String path, long position, byte[] source);

  /** Truncates a file to {@code size} bytes, or extends it with zeros. */
  void resize(String path, long size);

  /** Replaces a small file atomically and durably. */
  void replace(String path, byte[] contents);

  void delete(String path);

  /** Makes all changes so far durable. */
  void force();

  /** Returns the contents of a small file, or an empty array if the file does not exist. */
  default byte[] readAll(String path) {
    byte[] contents = new byte[Math.toIntExact(Math.max(0, size(path)))];
    read(path, 0, contents);
    return contents;
  }

  /**
   * Copies a file from {@code position} to its current end, and returns the position at which the
   * next call should continue.
   */
  default long copy(String path, long position, Disk target, String targetPath) {
    long size = size(path);
    for (long offset = position; offset < size; ) {
      byte[] chunk = new byte[(int) Math.min(size - offset, 256 << 10)];
      read(path, offset, chunk);
      target.write(targetPath, offset, chunk);
      offset += chunk.length;
    }
    if (size == 0 && position == 0) {
      target.resize(targetPath, 0);
    }
    return Math.max(size, position);
  }
}

package walsim.engine.runtime;

import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;
import walsim.wal.Bytes;
import walsim.wal.InputException;

/** A small file that is replaced atomically, and ends with the CRC of its contents. */
public final class ChecksummedFile {
  private ChecksummedFile() {}

  /**
   * Reads a file and verifies its CRC.
   *
   * @param dataDirectoryName the prefix of {@code path} in error messages
   */
  public static ByteReader read(Disk disk, String path, String dataDirectoryName) {
    return verifyChecksum(disk.readAll(path), dataDirectoryName + "/" + path);
  }

  public static ByteReader verifyChecksum(byte[] bytes, String file) {
    int length = bytes.length - Integer.BYTES;
    if (length < 0 || Bytes.computeCrc(bytes, 0, length) != Bytes.getInt32(bytes, length)) {
      throw new InputException(file + " has a wrong CRC");
    }
    return new ByteReader(bytes, 0, length);
  }

  public static void write(Disk disk, String path, ByteWriter contents) {
    disk.replace(
        path,
        contents.writeInt32(Bytes.computeCrc(contents.array(), 0, contents.length())).toArray());
  }
}

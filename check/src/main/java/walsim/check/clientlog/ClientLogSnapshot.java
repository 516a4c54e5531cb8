package walsim.check.clientlog;

import java.util.List;
import walsim.engine.runtime.ChecksummedFile;
import walsim.engine.runtime.Disk;
import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;

/**
 * The compacted state of the client log's deleted files.
 *
 * @param nextFile the first file that is not compacted
 * @param commitCount the number of acknowledged commits in the compacted files
 * @param rows the rows that their committed transactions produced, as inserts
 */
public record ClientLogSnapshot(String nextFile, long commitCount, List<RangeWrite> rows) {
  static final String PATH = ClientLogFiles.getPath("summary");

  /**
   * Returns an empty snapshot if the file is missing.
   *
   * @param dataDirectoryName the prefix of file paths in error messages
   */
  static ClientLogSnapshot read(Disk disk, String dataDirectoryName) {
    if (disk.size(PATH) < 0) {
      return new ClientLogSnapshot("", 0, List.of());
    }
    ByteReader in = ChecksummedFile.read(disk, PATH, dataDirectoryName);
    return new ClientLogSnapshot(
        in.readString(), in.readInt64(), in.readList(in.readInt32(), RangeWrite::read));
  }

  /** Saves this snapshot, and then deletes the files before {@code nextFile}. */
  public void replaceCompactedFiles(Disk disk) {
    ByteWriter out =
        new ByteWriter().writeString(nextFile).writeInt64(commitCount).writeInt32(rows.size());
    rows.forEach(row -> row.write(out));
    ChecksummedFile.write(disk, PATH, out);
    ClientLogFiles.listFiles(disk).stream()
        .filter(name -> name.compareTo(nextFile) < 0)
        .forEach(name -> disk.delete(ClientLogFiles.getPath(name)));
  }
}

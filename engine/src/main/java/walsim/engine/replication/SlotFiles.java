package walsim.engine.replication;

import java.util.List;
import walsim.engine.runtime.ChecksummedFile;
import walsim.engine.runtime.Disk;
import walsim.engine.settings.SlotNames;
import walsim.wal.ByteReader;

/** The files in {@code pg_replslot}, one for each slot. */
public final class SlotFiles {
  public static final String DIRECTORY = "pg_replslot";

  private SlotFiles() {}

  public static List<String> listSlotNames(Disk disk) {
    return disk.list(DIRECTORY).stream().filter(SlotNames::isValid).toList();
  }

  /** {@code dataDirectoryName} is the prefix of file paths in error messages. */
  public static ReplicationSlot read(Disk disk, String name, String dataDirectoryName) {
    ByteReader in = ChecksummedFile.read(disk, getPath(name), dataDirectoryName);
    long firstField = in.readInt64();
    return firstField == PhysicalSlot.FILE_MARKER
        ? PhysicalSlot.read(name, in)
        : LogicalSlot.read(name, firstField, in);
  }

  /** Only the slot manager may call this while the node is running. */
  public static void write(Disk disk, ReplicationSlot slot) {
    ChecksummedFile.write(disk, getPath(slot.name()), slot.serialize());
  }

  static void delete(Disk disk, String name) {
    disk.delete(getPath(name));
    disk.force();
  }

  private static String getPath(String name) {
    return DIRECTORY + "/" + name;
  }
}

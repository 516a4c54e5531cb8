package walsim.engine.xact;

import java.util.HashMap;
import java.util.Map;
import walsim.engine.page.Page;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.ReadOnlyDisk;
import walsim.wal.Bytes;
import walsim.wal.InputException;
import walsim.wal.PostgresVersion;
import walsim.wal.RecordLayouts.MultiXactFormat;
import walsim.wal.Xids;
import walsim.wal.record.MultiXactRecords;

/**
 * The updating member of each multixact, from replayed records and from the files of {@code
 * pg_multixact}. Members that only lock a row do not affect visibility, and are not kept.
 */
public final class MultiXacts {
  private static final int CHUNK_BITS = 11;
  private static final int CHUNK_MASK = (1 << CHUNK_BITS) - 1;

  private static final int PAGES_PER_FILE = 32;

  /** Members are stored in groups: four status bytes, then four xids. */
  private static final int GROUP_MEMBERS = 4;

  private static final int GROUP_SIZE = GROUP_MEMBERS * (1 + Integer.BYTES);
  private static final int MEMBERS_PER_PAGE = Page.SIZE / GROUP_SIZE * GROUP_MEMBERS;

  /** The lowest MultiXactStatus that updates the row (MultiXactStatusNoKeyUpdate). */
  private static final int FIRST_UPDATE_STATUS = 4;

  /** A multixact has at most one member for each lock mode of each backend and subtransaction. */
  private static final int MAX_MEMBER_COUNT = 1 << 24;

  private final ReadOnlyDisk disk;
  private final boolean hasLongOffsets;
  private final LWLock lwLock;

  /** Updater xids by multixact id, in chunks. {@link Xids#NONE} marks an unknown entry. */
  private final Map<Integer, int[]> updaters = new HashMap<>();

  private final CachedPage offsetPage = new CachedPage("pg_multixact/offsets/");
  private final CachedPage memberPage = new CachedPage("pg_multixact/members/");

  public MultiXacts(NodeRuntime runtime, ReadOnlyDisk disk, PostgresVersion version) {
    this.disk = disk;
    this.hasLongOffsets = version.recordLayouts().multiXact() == MultiXactFormat.OFFSETS_64;
    this.lwLock = runtime.createLWLock("multixacts");
  }

  /** Replays the creation of a multixact. */
  public void add(MultiXactRecords.Create create) {
    for (MultiXactRecords.Member member : create.members()) {
      if (member.status() >= FIRST_UPDATE_STATUS) {
        try (var _ = lwLock.acquireExclusive()) {
          updaters
                  .computeIfAbsent(create.id() >>> CHUNK_BITS, _ -> new int[CHUNK_MASK + 1])[
                  create.id() & CHUNK_MASK] =
              member.xid();
        }
      }
    }
  }

  /**
   * Returns the member of multixact {@code id} that updated or deleted the row
   * (MultiXactIdGetUpdateXid). The tuple's header must say that there is one.
   *
   * @throws InputException if neither the WAL nor the files have such a member
   */
  public int getUpdaterXid(int id) {
    try (var _ = lwLock.acquireExclusive()) {
      int[] chunk = updaters.get(id >>> CHUNK_BITS);
      return chunk != null && chunk[id & CHUNK_MASK] != Xids.NONE
          ? chunk[id & CHUNK_MASK]
          : readUpdaterXid(id);
    }
  }

  private int readUpdaterXid(int id) {
    long start = readOffset(id);
    // The newest multixact may have no successor, whose offset would end its members.
    long end = readOffset(id == -1 ? 1 : id + 1);
    long offset = start;
    for (int i = 0; start != 0 && i < MAX_MEMBER_COUNT && (end == 0 || offset != end); i++) {
      byte[] page = memberPage.load(Long.divideUnsigned(offset, MEMBERS_PER_PAGE), hasLongOffsets);
      int index = (int) Long.remainderUnsigned(offset, MEMBERS_PER_PAGE);
      int group = index / GROUP_MEMBERS * GROUP_SIZE;
      int xid = Bytes.getInt32(page, group + GROUP_MEMBERS + index % GROUP_MEMBERS * Integer.BYTES);
      // Offset 0 is skipped when 32-bit offsets wrap around.
      if (xid == Xids.NONE && offset != 0) {
        break;
      }
      if (xid != Xids.NONE && page[group + index % GROUP_MEMBERS] >= FIRST_UPDATE_STATUS) {
        return xid;
      }
      offset = hasLongOffsets ? offset + 1 : Integer.toUnsignedLong((int) offset + 1);
    }
    throw new InputException(
        "a row was updated by multixact "
            + Integer.toUnsignedString(id)
            + ", and neither the base's pg_multixact nor the WAL has its updating member:"
            + " restore pg_multixact, or use another base");
  }

  private long readOffset(int id) {
    long position = Integer.toUnsignedLong(id) * (hasLongOffsets ? Long.BYTES : Integer.BYTES);
    byte[] page = offsetPage.load(position / Page.SIZE, false);
    int index = (int) (position % Page.SIZE);
    return hasLongOffsets
        ? Bytes.getInt64(page, index)
        : Integer.toUnsignedLong(Bytes.getInt32(page, index));
  }

  /** The page of one SLRU directory that was read last. Redo never writes these files. */
  private final class CachedPage {
    private final String directory;
    private byte[] bytes = {};
    private long number = -1;

    CachedPage(String directory) {
      this.directory = directory;
    }

    byte[] load(long pageNumber, boolean hasLongFileName) {
      if (pageNumber != number) {
        String path =
            directory + (hasLongFileName ? "%015X" : "%04X").formatted(pageNumber / PAGES_PER_FILE);
        byte[] page = new byte[Page.SIZE];
        disk.read(path, pageNumber % PAGES_PER_FILE * Page.SIZE, page);
        bytes = page;
        number = pageNumber;
      }
      return bytes;
    }
  }
}

package walsim.wal;

import org.jspecify.annotations.Nullable;

/**
 * The combination of a record's resource manager id and info byte.
 *
 * @param index a unique number below {@link #COUNT}
 * @param rmgrName such as {@code Heap}
 * @param name such as {@code INSERT+INIT}
 */
public record RecordKind(int index, Rmgr rmgr, RecordType type, String rmgrName, String name) {
  public static final int COUNT = 256 * 16;

  /**
   * Cache by version and index, filled lazily. A data race only creates an equal immutable value
   * twice.
   */
  private static final @Nullable RecordKind[][] CACHES =
      new RecordKind[PostgresVersion.values().length][COUNT];

  @SuppressWarnings("EnumOrdinal") // The index is never stored.
  static @Nullable RecordKind[] getCache(PostgresVersion version) {
    return CACHES[version.ordinal()];
  }

  static int computeIndex(int rmgrId, int info) {
    return rmgrId << 4 | info >> 4;
  }

  static RecordKind of(PostgresVersion version, int rmgrId, int info) {
    int index = computeIndex(rmgrId, info);
    RecordKind kind = getCache(version)[index];
    return kind != null ? kind : createKind(version, index, rmgrId, info & 0xF0);
  }

  private static RecordKind createKind(PostgresVersion version, int index, int rmgrId, int info) {
    Rmgr rmgr = Rmgr.of(rmgrId);
    if (rmgr == null) {
      throw version.createForeignRecordError("invalid resource manager id " + rmgrId);
    }
    int opcode = rmgr.hasFlagBit() ? info & 0x70 : info;
    String name = rmgr.getOpcodeName(opcode, version);
    if (name == null) {
      throw version.createForeignRecordError(
          rmgr.label() + " has no opcode 0x" + Integer.toHexString(opcode));
    }
    var kind =
        new RecordKind(
            index,
            rmgr,
            RecordType.of(rmgr, opcode, version),
            rmgr == Rmgr.CUSTOM ? rmgr.label() + rmgrId : rmgr.label(),
            rmgr.hasInitBit() && opcode != info ? name + "+INIT" : name);
    getCache(version)[index] = kind;
    return kind;
  }

  /** The name in pg_waldump's statistics, such as {@code Btree/UNLINK_PAGE}. */
  @Override
  public String toString() {
    return rmgrName + "/" + name;
  }
}

package walsim.wal;

import org.jspecify.annotations.Nullable;

/** PostgreSQL's resource managers, with the names that pg_waldump gives them and their records. */
public enum Rmgr {
  XLOG(0, "XLOG", ""),
  TRANSACTION(
      1,
      "Transaction",
      "COMMIT PREPARE ABORT COMMIT_PREPARED ABORT_PREPARED ASSIGNMENT INVALIDATION"),
  STORAGE(2, "Storage", "- CREATE TRUNCATE"),
  CLOG(3, "CLOG", "ZEROPAGE TRUNCATE"),
  DATABASE(4, "Database", ""),
  TABLESPACE(5, "Tablespace", "CREATE DROP"),
  MULTIXACT(6, "MultiXact", "ZERO_OFF_PAGE ZERO_MEM_PAGE CREATE_ID TRUNCATE_ID"),
  RELMAP(7, "RelMap", "UPDATE"),
  STANDBY(8, "Standby", "LOCK RUNNING_XACTS INVALIDATIONS"),
  HEAP2(9, "Heap2", ""),
  HEAP(10, "Heap", "INSERT DELETE UPDATE TRUNCATE HOT_UPDATE HEAP_CONFIRM LOCK INPLACE"),
  BTREE(
      11,
      "Btree",
      "INSERT_LEAF INSERT_UPPER INSERT_META SPLIT_L SPLIT_R INSERT_POST DEDUP DELETE UNLINK_PAGE"
          + " UNLINK_PAGE_META NEWROOT MARK_PAGE_HALFDEAD VACUUM REUSE_PAGE META_CLEANUP"),
  HASH(
      12,
      "Hash",
      "INIT_META_PAGE INIT_BITMAP_PAGE INSERT ADD_OVFL_PAGE SPLIT_ALLOCATE_PAGE SPLIT_PAGE"
          + " SPLIT_COMPLETE MOVE_PAGE_CONTENTS SQUEEZE_PAGE DELETE SPLIT_CLEANUP UPDATE_META_PAGE VACUUM_ONE_PAGE"),
  GIN(
      13,
      "Gin",
      "- CREATE_PTREE INSERT SPLIT VACUUM_PAGE DELETE_PAGE UPDATE_META_PAGE INSERT_LISTPAGE"
          + " DELETE_LISTPAGE VACUUM_DATA_LEAF_PAGE"),
  GIST(14, "Gist", ""),
  SEQUENCE(15, "Sequence", "LOG"),
  SPGIST(
      16,
      "SPGist",
      "- ADD_LEAF MOVE_LEAFS ADD_NODE SPLIT_TUPLE PICKSPLIT VACUUM_LEAF VACUUM_ROOT VACUUM_REDIRECT"),
  BRIN(17, "BRIN", "CREATE_INDEX INSERT UPDATE SAMEPAGE_UPDATE REVMAP_EXTEND DESUMMARIZE"),
  COMMIT_TS(18, "CommitTs", "ZEROPAGE TRUNCATE"),
  REPLICATION_ORIGIN(19, "ReplicationOrigin", "SET DROP"),
  GENERIC(20, "Generic", "Generic"),
  LOGICAL_MESSAGE(21, "LogicalMessage", "MESSAGE"),
  /** Represents every id from 128 upward. Those ids are reserved for extensions. */
  CUSTOM(128, "custom", "");

  private static final Rmgr[] ALL = values();

  private final int id;
  private final String label;

  /**
   * The names of the opcodes, in the format of {@link OpcodeNames}. Empty if they differ between
   * versions.
   */
  private final String opcodes;

  Rmgr(int id, String label, String opcodes) {
    this.id = id;
    this.label = label;
    this.opcodes = opcodes;
  }

  static @Nullable Rmgr of(int id) {
    return id >= CUSTOM.id ? CUSTOM : id <= LOGICAL_MESSAGE.id ? ALL[id] : null;
  }

  public int id() {
    return id;
  }

  public String label() {
    return label;
  }

  /** Whether the top bit of a record's info byte is a flag, and not part of the opcode. */
  boolean hasFlagBit() {
    return this == TRANSACTION || hasInitBit();
  }

  boolean hasInitBit() {
    return this == HEAP || this == HEAP2 || this == BRIN;
  }

  private String getOpcodeNames(PostgresVersion version) {
    return switch (this) {
      case XLOG -> version.opcodeNames().xlog();
      case DATABASE -> version.opcodeNames().database();
      case HEAP2 -> version.opcodeNames().heap2();
      case GIST -> version.opcodeNames().gist();
      default -> opcodes;
    };
  }

  @Nullable String getOpcodeName(int opcode, PostgresVersion version) {
    if (this == CUSTOM) {
      return "UNKNOWN (" + Integer.toHexString(opcode) + ")";
    }
    String[] names = getOpcodeNames(version).split(" ", -1);
    int index = opcode >> 4;
    return index < names.length && !names[index].equals("-") ? names[index] : null;
  }
}

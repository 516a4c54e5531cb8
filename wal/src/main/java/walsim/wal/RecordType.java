package walsim.wal;

/** The records that walsim acts on. All others that PostgreSQL knows are {@link #OTHER}. */
public enum RecordType {
  CHECKPOINT_SHUTDOWN(Rmgr.XLOG, 0x00),
  CHECKPOINT_ONLINE(Rmgr.XLOG, 0x10),
  NEXT_OID(Rmgr.XLOG, 0x30),
  SWITCH(Rmgr.XLOG, 0x40),
  BACKUP_END(Rmgr.XLOG, 0x50),
  PARAMETER_CHANGE(Rmgr.XLOG, 0x60),
  END_OF_RECOVERY(Rmgr.XLOG, 0x90),
  IMAGE_FOR_HINT(Rmgr.XLOG, 0xA0),
  IMAGE(Rmgr.XLOG, 0xB0),
  OVERWRITE_CONTRECORD(Rmgr.XLOG, 0xD0),
  CHECKPOINT_REDO(Rmgr.XLOG, 0xE0),
  COMMIT(Rmgr.TRANSACTION, 0x00),
  PREPARE(Rmgr.TRANSACTION, 0x10),
  ABORT(Rmgr.TRANSACTION, 0x20),
  COMMIT_PREPARED(Rmgr.TRANSACTION, 0x30),
  ABORT_PREPARED(Rmgr.TRANSACTION, 0x40),
  ASSIGNMENT(Rmgr.TRANSACTION, 0x50),
  INVALIDATIONS(Rmgr.TRANSACTION, 0x60),
  STORAGE_CREATE(Rmgr.STORAGE, 0x10),
  STORAGE_TRUNCATE(Rmgr.STORAGE, 0x20),
  CLOG_ZERO_PAGE(Rmgr.CLOG, 0x00),
  DATABASE_COPY(Rmgr.DATABASE, 0x00),
  DATABASE_DROP(Rmgr.DATABASE, 0x20),
  TABLESPACE_CREATE(Rmgr.TABLESPACE, 0x00),
  STANDBY_LOCK(Rmgr.STANDBY, 0x00),
  RUNNING_XACTS(Rmgr.STANDBY, 0x10),
  HEAP_PRUNE(Rmgr.HEAP2, 0x10),
  HEAP_VACUUM(Rmgr.HEAP2, 0x20),
  HEAP_FREEZE(Rmgr.HEAP2, 0x30),
  HEAP_VISIBLE(Rmgr.HEAP2, 0x40),
  HEAP_MULTI_INSERT(Rmgr.HEAP2, 0x50),
  HEAP_LOCK_UPDATED(Rmgr.HEAP2, 0x60),
  HEAP_INSERT(Rmgr.HEAP, 0x00),
  HEAP_DELETE(Rmgr.HEAP, 0x10),
  HEAP_UPDATE(Rmgr.HEAP, 0x20),
  HEAP_TRUNCATE(Rmgr.HEAP, 0x30),
  HEAP_HOT_UPDATE(Rmgr.HEAP, 0x40),
  HEAP_CONFIRM(Rmgr.HEAP, 0x50),
  HEAP_LOCK(Rmgr.HEAP, 0x60),
  HEAP_INPLACE(Rmgr.HEAP, 0x70),
  BTREE_INSERT_LEAF(Rmgr.BTREE, 0x00),
  BTREE_INSERT_UPPER(Rmgr.BTREE, 0x10),
  BTREE_INSERT_META(Rmgr.BTREE, 0x20),
  BTREE_SPLIT_LEFT(Rmgr.BTREE, 0x30),
  BTREE_SPLIT_RIGHT(Rmgr.BTREE, 0x40),
  BTREE_INSERT_POSTING(Rmgr.BTREE, 0x50),
  BTREE_DEDUP(Rmgr.BTREE, 0x60),
  BTREE_DELETE(Rmgr.BTREE, 0x70),
  BTREE_UNLINK(Rmgr.BTREE, 0x80),
  BTREE_UNLINK_META(Rmgr.BTREE, 0x90),
  BTREE_NEW_ROOT(Rmgr.BTREE, 0xA0),
  BTREE_HALF_DEAD(Rmgr.BTREE, 0xB0),
  BTREE_VACUUM(Rmgr.BTREE, 0xC0),
  BTREE_REUSE_PAGE(Rmgr.BTREE, 0xD0),
  BTREE_META_CLEANUP(Rmgr.BTREE, 0xE0),
  HASH_VACUUM_PAGE(Rmgr.HASH, 0xC0),
  GIST_DELETE(Rmgr.GIST, 0x10),
  GIST_REUSE_PAGE(Rmgr.GIST, 0x20),
  SPGIST_VACUUM_REDIRECT(Rmgr.SPGIST, 0x80),
  SEQUENCE_LOG(Rmgr.SEQUENCE, 0x00),
  ORIGIN_SET(Rmgr.REPLICATION_ORIGIN, 0x00),
  LOGICAL_MESSAGE(Rmgr.LOGICAL_MESSAGE, 0x00),
  OTHER(Rmgr.CUSTOM, 0x00);

  private final Rmgr rmgr;
  private final int opcode;

  RecordType(Rmgr rmgr, int opcode) {
    this.rmgr = rmgr;
    this.opcode = opcode;
  }

  static RecordType of(Rmgr rmgr, int opcode, Version version) {
    if (rmgr == Rmgr.DATABASE && version == Version.V14) {
      return opcode == DATABASE_COPY.opcode ? DATABASE_COPY : DATABASE_DROP;
    }
    for (RecordType type : values()) {
      if (type.rmgr == rmgr && type.opcode == opcode) {
        return type;
      }
    }
    return OTHER;
  }

  public Rmgr rmgr() {
    return rmgr;
  }

  public int opcode() {
    return opcode;
  }
}

package walsim.wal;

import java.util.List;

/**
 * The opcodes of the resource managers whose opcodes differ between versions. Each string has
 * pg_waldump's names for 0x00, 0x10, 0x20 and so on, with a dash for an unused opcode.
 */
record OpcodeNames(String xlog, String database, String heap2, String gist) {
  private static final String XLOG_TO_FPI =
      "CHECKPOINT_SHUTDOWN CHECKPOINT_ONLINE NOOP NEXTOID SWITCH BACKUP_END PARAMETER_CHANGE"
          + " RESTORE_POINT FPW_CHANGE END_OF_RECOVERY FPI_FOR_HINT FPI";

  static final OpcodeNames V14 =
      new OpcodeNames(
          XLOG_TO_FPI + " - OVERWRITE_CONTRECORD",
          "CREATE DROP",
          "REWRITE PRUNE VACUUM FREEZE_PAGE VISIBLE MULTI_INSERT LOCK_UPDATED NEW_CID",
          "PAGE_UPDATE DELETE PAGE_REUSE PAGE_SPLIT - - PAGE_DELETE ASSIGN_LSN");

  static final OpcodeNames V15 =
      new OpcodeNames(V14.xlog, "CREATE_FILE_COPY CREATE_WAL_LOG DROP", V14.heap2, V14.gist);

  static final OpcodeNames V17 =
      new OpcodeNames(
          XLOG_TO_FPI + " - OVERWRITE_CONTRECORD CHECKPOINT_REDO",
          V15.database,
          "REWRITE PRUNE_ON_ACCESS PRUNE_VACUUM_SCAN PRUNE_VACUUM_CLEANUP VISIBLE MULTI_INSERT"
              + " LOCK_UPDATED NEW_CID",
          V14.gist);

  static final OpcodeNames V19 =
      new OpcodeNames(
          XLOG_TO_FPI
              + " ASSIGN_LSN OVERWRITE_CONTRECORD CHECKPOINT_REDO LOGICAL_DECODING_STATUS_CHANGE",
          V15.database,
          "REWRITE PRUNE_ON_ACCESS PRUNE_VACUUM_SCAN PRUNE_VACUUM_CLEANUP - MULTI_INSERT"
              + " LOCK_UPDATED NEW_CID",
          "PAGE_UPDATE DELETE PAGE_REUSE PAGE_SPLIT - - PAGE_DELETE");

  int getDatabaseDropOpcode() {
    return List.of(database.split(" ", -1)).indexOf("DROP") << 4;
  }
}

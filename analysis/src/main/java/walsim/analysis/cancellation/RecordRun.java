package walsim.analysis.cancellation;

/**
 * Records of one source that can cause a conflict, and that were written within a few milliseconds
 * or between the same two commits.
 */
final class RecordRun {
  /**
   * What a run of records is about.
   *
   * @param kind the conflict that the records cause; neither DEADLOCK nor UNKNOWN
   * @param database 0 for all databases
   * @param object a relation's OID for a lock, a tablespace's OID for its drop, 0 for a database's
   *     drop or a change of wal_level, and otherwise a file number
   */
  record Source(CancellationKind kind, int database, int object, PrimaryOperation operation) {}

  final Source source;

  /** pg_waldump's name of the first record's kind. */
  final String record;

  /** The transaction of a lock, or the first record's snapshot conflict horizon, or 0. */
  final int xid;

  final long lsn;
  long lastLsn;
  long recordCount = 1;

  /** The number of records in the earlier runs of {@code source}. */
  long precedingRecordCount;

  RecordRun(Source source, String record, int xid, long lsn) {
    this.source = source;
    this.record = record;
    this.xid = xid;
    this.lsn = lsn;
    this.lastLsn = lsn;
  }
}

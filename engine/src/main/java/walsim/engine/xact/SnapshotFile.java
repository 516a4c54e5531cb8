package walsim.engine.xact;

import walsim.wal.Xids;

/** What PostgreSQL writes to pg_snapshots for an exported snapshot. walsim keeps it in memory. */
public record SnapshotFile(Exporter exporter, Snapshot snapshot) {
  /**
   * The exporting transaction.
   *
   * @param localTransactionId the second part of its virtual transaction id
   */
  public record Exporter(
      int pid,
      long localTransactionId,
      int database,
      boolean isRepeatableRead,
      boolean isReadOnly) {}

  private static final int READ_COMMITTED_LEVEL = 1;
  private static final int REPEATABLE_READ_LEVEL = 2;

  /** Returns the text of the file, with one {@code name:value} field on each line. */
  public String formatText() {
    var text = new StringBuilder();
    appendField(text, "vxid", exporter.pid + "/" + exporter.localTransactionId);
    appendField(text, "pid", exporter.pid);
    appendField(text, "dbid", exporter.database);
    appendField(
        text, "iso", exporter.isRepeatableRead ? REPEATABLE_READ_LEVEL : READ_COMMITTED_LEVEL);
    appendField(text, "ro", exporter.isReadOnly ? 1 : 0);
    appendField(text, "xmin", Xids.format(snapshot.xmin()));
    appendField(text, "xmax", Xids.format(snapshot.xmax()));
    appendXids(text, "xcnt", "xip", snapshot.xids());
    appendField(text, "sof", snapshot.overflowed() ? 1 : 0);
    appendXids(text, "sxcnt", "sxp", snapshot.subxids());
    appendField(text, "rec", snapshot.takenDuringRecovery() ? 1 : 0);
    return text.toString();
  }

  private static void appendXids(StringBuilder text, String countName, String name, int[] xids) {
    appendField(text, countName, xids.length);
    for (int xid : xids) {
      appendField(text, name, Xids.format(xid));
    }
  }

  private static void appendField(StringBuilder text, String name, Object value) {
    text.append(name).append(':').append(value).append('\n');
  }
}

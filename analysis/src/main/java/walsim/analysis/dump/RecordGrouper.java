package walsim.analysis.dump;

import walsim.wal.WalRecord;

/** Assigns each selected record to exactly one group. */
interface RecordGrouper {
  /** Takes each record of the range, since those that are not selected also delimit groups. */
  void observeRecord(WalRecord record, boolean isSelected);

  /** Must be called once, after the last record. */
  DumpStatistics.Groups finishGroups();
}

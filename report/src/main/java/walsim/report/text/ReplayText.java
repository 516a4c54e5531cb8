package walsim.report.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import walsim.analysis.replay.FailoverResult;
import walsim.analysis.replay.HotStandbyDelay;
import walsim.analysis.replay.ReplayResult;
import walsim.sql.QuotedNames;

/** Formats the result of {@code walsim replay}. */
public final class ReplayText {
  private static final int MAX_LISTED_XIDS = 8;

  private final ReplayResult result;
  private final SummaryFormatter summary = new SummaryFormatter();

  private ReplayText(ReplayResult result) {
    this.result = result;
  }

  public static String format(ReplayResult result) {
    return new ReplayText(result).formatSummary();
  }

  private String formatSummary() {
    appendReplayedRange();
    WalExtentText.appendTo(summary, result.wal());
    appendTimes();
    appendSkippedRecords();
    appendHotStandbyStart();
    appendParameterIncreases();
    appendLockStatistics();
    if (result.imagesChecked() > 0) {
      summary.appendLine(
          "Checked",
          SummaryFormatter.formatCount(result.imagesChecked(), "page")
              + " against their full-page images");
    }
    if (result.pages() != null) {
      appendWrittenPages(result.pages());
    }
    appendHeldLocks();
    summary.appendPrepared(result.prepared());
    if (result.failover() != null) {
      appendFailover(result.failover());
    }
    if (result.readerCheck() != null) {
      summary.appendLine("Readers", "ran the check " + result.readerCheck());
    }
    return summary.appendScans(result.scans()).appendViolations(result.violations()).toString();
  }

  private void appendReplayedRange() {
    long recordCount = 0;
    for (long count : result.records().values()) {
      recordCount += count;
    }
    summary.appendLine(
        "Replayed",
        SummaryFormatter.formatCount(recordCount, "record")
            + " of PostgreSQL "
            + result.version()
            + ", up to "
            + SummaryFormatter.formatPosition(result.endLsn(), result.endTime())
            + " on timeline "
            + result.timeline()
            + (result.promoted() ? ", then promoted" : ""));
  }

  private void appendTimes() {
    ReplayResult.NextTransaction next = result.stoppedBefore();
    if (next != null) {
      summary.appendLine(
          "Before",
          "the "
              + (next.commit() ? "commit" : "abort")
              + " of transaction "
              + next.xid()
              + " at "
              + next.time());
    }
    WalExtentText.appendTimeRange(summary, result.firstTime(), result.endTime());
    if (result.firstTime() != null) {
      summary.appendLine(
          "", "other records have no time, so each LSN here shows the last one up to it");
    }
  }

  private void appendHeldLocks() {
    var lines = new ArrayList<String>();
    for (ReplayResult.HeldLock held : result.locks()) {
      lines.add(SummaryFormatter.describeLock(held.lock(), held.relationName()));
    }
    summary.appendFirstLines("Locks", lines);
  }

  private void appendSkippedRecords() {
    var reasons = new ArrayList<String>();
    for (Map.Entry<String, Long> reason : result.skipped().entrySet()) {
      reasons.add(
          SummaryFormatter.formatCount(reason.getValue(), "record") + ": " + reason.getKey());
    }
    summary.appendFirstLines("Skipped", reasons);
  }

  private void appendHotStandbyStart() {
    if (result.consistentAt() != null) {
      summary.appendLine(
          "Consistent at",
          SummaryFormatter.formatPosition(result.consistentAt(), result.consistentTime()));
    }
    var lines = new ArrayList<String>();
    lines.add(
        result.opensAt() != null
            ? "accepts queries after the record at "
                + SummaryFormatter.formatPosition(result.opensAt(), result.opensTime())
            : "accepts no queries in this WAL");
    HotStandbyDelay delay = result.heldBack();
    if (delay != null && delay.reason() == HotStandbyDelay.Reason.NO_RUNNING_XACTS_RECORD) {
      lines.add("needs a running-xacts record, and the WAL has none");
    } else if (delay != null && delay.overflow() != null) {
      lines.add(describeOverflow(delay.overflow()));
    }
    summary.appendAllLines("Hot standby", lines);
  }

  private static String describeOverflow(HotStandbyDelay.SubtransactionOverflow overflow) {
    return "delayed from "
        + overflow.since()
        + " because "
        + (overflow.xid() != null
            ? "transaction " + overflow.xid()
            : "one of the transactions " + formatXids(overflow.among()))
        + " had more than 64 subtransactions";
  }

  private void appendParameterIncreases() {
    var lines = new ArrayList<String>();
    for (ReplayResult.ParameterIncrease increase : result.pauses()) {
      lines.add(
          "replay pauses at "
              + SummaryFormatter.formatPosition(increase.lsn(), increase.time())
              + " unless the standby's "
              + increase.setting()
              + " is at least "
              + increase.to()
              + "; the primary's earlier value "
              + (increase.from() != null ? "was " + increase.from() : "is unknown"));
    }
    if (!lines.isEmpty()) {
      summary.appendFirstLines("Pauses", lines);
    }
  }

  private void appendLockStatistics() {
    ReplayResult.LongestLock lock = result.longestLock();
    ReplayResult.PeakLocks peak = result.mostLocks();
    if (lock == null || peak == null) {
      return;
    }
    String minMillis = SummaryFormatter.formatCount(lock.atLeastMillis());
    summary.appendLine(
        "Lock time",
        "the longest AccessExclusiveLock was held for "
            + (lock.atMostMillis() != null
                ? minMillis + " to " + SummaryFormatter.formatCount(lock.atMostMillis())
                : "at least " + minMillis)
            + " ms: "
            + SummaryFormatter.describeRelation(
                lock.database(), lock.relation(), lock.relationName())
            + ", xid "
            + lock.xid()
            + ", from "
            + SummaryFormatter.formatPosition(lock.fromLsn(), lock.fromTime())
            + " to "
            + (lock.toLsn() != null
                ? SummaryFormatter.formatPosition(lock.toLsn(), lock.toTime())
                : "the end of replay"));
    summary.appendLine(
        "Peak locks",
        SummaryFormatter.formatCount(peak.count(), "AccessExclusiveLock")
            + " at "
            + SummaryFormatter.formatPosition(peak.lsn(), peak.time())
            + ", the last taken by xid "
            + peak.xid());
  }

  private void appendWrittenPages(ReplayResult.WrittenPages pages) {
    summary.appendLine(
        "Wrote",
        SummaryFormatter.formatCount(pages.pages(), "page")
            + " in "
            + SummaryFormatter.formatCount(pages.files(), "file")
            + (pages.unknownPages() > 0
                ? "; wrote "
                    + SummaryFormatter.formatCount(pages.unknownPages(), "page")
                    + " as zeros because --base was not given"
                : "")
            + (pages.relationsLeftOut() > 0
                ? "; omitted "
                    + SummaryFormatter.formatCount(pages.relationsLeftOut(), "relation")
                    + " with skipped records"
                : ""));
  }

  private void appendFailover(FailoverResult failover) {
    summary.appendLine(
        "Aborted",
        failover.aborted() != null
            ? formatXids(failover.aborted())
            : "unknown: no running-xacts record precedes the promotion");
    if (failover.unknown() != null && !failover.unknown().isEmpty()) {
      summary.appendLine(
          "Unknown",
          formatXids(failover.unknown())
              + ": began before the first record, and aborted unless prepared; specify --base to determine which");
    }
    summary.appendLine("Lost", describeLostCommits(failover.loss()));
    var prepares = new ArrayList<String>();
    for (FailoverResult.LostPrepare prepare : failover.loss().lostPrepares()) {
      prepares.add(
          "prepared transaction '"
              + prepare.gid()
              + "' of database "
              + (prepare.databaseName() != null
                  ? QuotedNames.formatName(prepare.databaseName())
                  : prepare.database())
              + ", xid "
              + prepare.xid());
    }
    if (!prepares.isEmpty()) {
      summary.appendFirstLines("Also lost", prepares);
    }
  }

  private static String describeLostCommits(FailoverResult.LossSummary loss) {
    String timeline = "timeline " + loss.timeline();
    String cause =
        loss.damage() != null
            ? ", since " + loss.damage()
            : loss.tailMissing()
                ? ", since the WAL lacks "
                    + timeline
                    + " after its fork; specify the old primary's pg_wal"
                : "";
    Long commitCount = loss.lostCommits();
    if (commitCount == null) {
      return "unknown after " + loss.countedTo() + cause;
    }
    return (commitCount == 0
            ? "no commit"
            : SummaryFormatter.formatCount(commitCount, "commit")
                + " ("
                + formatXids(loss.lostXids(), commitCount)
                + ")")
        + " on "
        + timeline
        + " up to "
        + loss.countedTo()
        + "; later commits are unknown"
        + cause;
  }

  private static String formatXids(List<Long> xids) {
    return formatXids(xids, xids.size());
  }

  private static String formatXids(List<Long> firstXids, long totalCount) {
    var text = new StringJoiner(", ").setEmptyValue("none");
    for (long xid : firstXids.subList(0, Math.min(MAX_LISTED_XIDS, firstXids.size()))) {
      text.add(Long.toString(xid));
    }
    return text
        + (totalCount > MAX_LISTED_XIDS
            ? " and " + SummaryFormatter.formatCount(totalCount - MAX_LISTED_XIDS) + " more"
            : "");
  }
}

package walsim.analysis.replay;

import java.nio.file.Path;
import java.util.HexFormat;
import walsim.cluster.backup.Backup;
import walsim.engine.page.Page;
import walsim.engine.xact.CommitLog;
import walsim.engine.xact.PreparedTransactions;
import walsim.wal.InputException;
import walsim.wal.MalformedWalException;
import walsim.wal.PostgresVersion;
import walsim.wal.Xids;
import walsim.wal.record.Checkpoint;
import walsim.wal.record.CheckpointDetails;
import walsim.wal.record.PrepareRecord;

/**
 * Refuses a data directory that lacks the transaction state of its checkpoint. PostgreSQL reads it
 * when recovery begins and ends (restoreTwoPhaseData, TrimCLOG, TrimMultiXact).
 */
final class TransactionFileValidator {
  private static final int PAGES_PER_SLRU_FILE = 32;
  private static final int MULTIXACT_MEMBERS_PER_PAGE = 1636;
  private static final int MAX_TWO_PHASE_FILE_SIZE = 1 << 30;

  private final Backup backup;
  private final PostgresVersion version;

  TransactionFileValidator(Backup backup, PostgresVersion version) {
    this.backup = backup;
    this.version = version;
  }

  void requireFiles(Checkpoint checkpoint, CheckpointDetails details) {
    int nextXid = (int) checkpoint.nextXid();
    requireSlruPage(CommitLog.DIRECTORY, CommitLog.getPageNumber(Xids.getPrevious(nextXid)));
    int offsetSize =
        switch (version.recordLayouts().multiXact()) {
          case OFFSETS_32 -> Integer.BYTES;
          case OFFSETS_64 -> Long.BYTES;
        };
    requireSlruPage(
        "pg_multixact/offsets",
        Integer.toUnsignedLong(details.nextMultiXact() - 1) / (Page.SIZE / offsetSize));
    if (details.nextMultiXactOffset() > 1) {
      requireSlruPage(
          "pg_multixact/members", (details.nextMultiXactOffset() - 1) / MULTIXACT_MEMBERS_PER_PAGE);
    }
    for (String name : backup.list(PreparedTransactions.DIRECTORY)) {
      if (name.matches("\\p{XDigit}{8}|\\p{XDigit}{16}")) {
        requireTwoPhaseFile(
            PreparedTransactions.DIRECTORY + "/" + name,
            (int) HexFormat.fromHexDigitsToLong(name),
            nextXid);
      }
    }
  }

  /**
   * The checkpoint flushed {@code page}, the last one in use. Only a truncation during the backup
   * can have removed its file, and then there is a later one.
   */
  private void requireSlruPage(String name, long page) {
    long segment = page / PAGES_PER_SLRU_FILE;
    boolean hasLaterFile = false;
    for (String digits : backup.list(name)) {
      long number = digits.matches("[0-9A-F]{4,15}") ? HexFormat.fromHexDigitsToLong(digits) : -1;
      if (number == segment) {
        String path = name + "/" + digits;
        long size = backup.size(path);
        long requiredSize = (page % PAGES_PER_SLRU_FILE + 1) * Page.SIZE;
        if (size < requiredSize || size % Page.SIZE != 0) {
          throw DataDirectoryValidator.createCorruptionError(
              backup.resolve(path),
              "has " + size + " bytes, and needs whole pages of at least " + requiredSize);
        }
        return;
      }
      hasLaterFile |= number > segment;
    }
    if (!hasLaterFile) {
      throw new InputException(
          backup.resolve(name)
              + " lacks the file "
              + String.format("%04X", segment)
              + ", which has the transaction state at the base's checkpoint: restore it from the backup");
    }
  }

  /** A file of a transaction that began after the checkpoint is discarded unread. */
  private void requireTwoPhaseFile(String path, int xid, int nextXid) {
    Path file = backup.resolve(path);
    if (!Xids.precedes(xid, nextXid)) {
      return;
    }
    try {
      int storedXid =
          PrepareRecord.ofFile(backup.readBounded(path, MAX_TWO_PHASE_FILE_SIZE), version).xid();
      if (storedXid != xid) {
        throw DataDirectoryValidator.createCorruptionError(
            file, "has the state of transaction " + Integer.toUnsignedString(storedXid));
      }
    } catch (MalformedWalException e) {
      throw DataDirectoryValidator.createCorruptionError(
          file, "is damaged (" + e.getMessage() + ")");
    }
  }
}

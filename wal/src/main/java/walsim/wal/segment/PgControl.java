package walsim.wal.segment;

import java.nio.file.Path;
import walsim.wal.ByteReader;
import walsim.wal.Bytes;
import walsim.wal.ControlFileLayout;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.PostgresVersion;
import walsim.wal.WalLayout;
import walsim.wal.record.Checkpoint;
import walsim.wal.record.XlogRecords;

/**
 * The fields of a PostgreSQL cluster's {@code global/pg_control} that recovery needs.
 *
 * @param minRecoveryLsn the minimum recovery point, or {@link walsim.wal.Lsn#NONE} outside recovery
 * @param backupStartLsn the start of a backup whose restore has not reached its end, or none
 * @param backupEndLsn the end of that backup if it is known, or none
 * @param parameters the primary's settings when the file was last written
 */
public record PgControl(
    long systemId,
    State state,
    long checkpointLsn,
    Checkpoint checkpoint,
    long minRecoveryLsn,
    int minRecoveryTimeline,
    long backupStartLsn,
    long backupEndLsn,
    XlogRecords.ParameterChange parameters,
    int segmentSize,
    boolean hasChecksums) {
  public static final String FILE = "global/pg_control";

  private static final int CONTROL_VERSION_OFFSET = 8;
  private static final int CATALOG_VERSION_OFFSET = 12;
  private static final int STATE_OFFSET = 16;
  private static final int CHECKPOINT_LSN_OFFSET = 32;
  private static final int CHECKPOINT_OFFSET = 40;
  public static final int MAX_FILE_SIZE = 1 << 20;
  private static final int MAX_ALIGNMENT = 8;
  private static final double FLOAT_FORMAT = 1234567.0;
  private static final String RESTORE_HINT = ": restore it from the backup";

  /** PostgreSQL's DBState, without the state that only initdb has. */
  public enum State {
    SHUT_DOWN,
    SHUT_DOWN_IN_RECOVERY,
    SHUTTING_DOWN,
    IN_CRASH_RECOVERY,
    IN_ARCHIVE_RECOVERY,
    IN_PRODUCTION
  }

  /** Reads the file, with the validation of PostgreSQL's ReadControlFile and StartupXLOG. */
  public static PgControl read(Path directory, PostgresVersion version) {
    Path file = directory.resolve(FILE);
    return parse(file, FileIo.readBounded(file, MAX_FILE_SIZE), version);
  }

  /** Parses {@code bytes}, the contents of {@code file}. */
  public static PgControl parse(Path file, byte[] bytes, PostgresVersion version) {
    ControlFileLayout layout = version.controlFileLayout();
    requireIntact(file, bytes, version);
    int state = Bytes.getInt32(bytes, STATE_OFFSET);
    if (state < 1 || state > State.values().length) {
      throw new InputException(
          file + " contains the invalid database cluster state " + state + RESTORE_HINT);
    }
    long checkpointLsn = Bytes.getInt64(bytes, CHECKPOINT_LSN_OFFSET);
    if (checkpointLsn < 0 || WalLayout.getOffsetInPage(checkpointLsn) < WalLayout.SHORT_HEADER) {
      throw new InputException(file + " contains an invalid checkpoint location" + RESTORE_HINT);
    }
    ByteReader in = new ByteReader(bytes).skip(layout.recoveryOffset());
    long minRecoveryLsn = in.readInt64();
    int minRecoveryTimeline = in.readInt32();
    long backupStartLsn = in.align(8).readInt64();
    long backupEndLsn = in.readInt64();
    // Archive recovery requires the end of a backup regardless of backupEndRequired.
    XlogRecords.ParameterChange parameters = readParameters(in.skip(4));
    requireBuildOption(file, "MAXALIGN", in.align(4).readInt32(), MAX_ALIGNMENT);
    if (Double.longBitsToDouble(in.readInt64()) != FLOAT_FORMAT) {
      throw new InputException(
          file + " is of a server with another floating-point format, which walsim cannot read");
    }
    requireBuildOption(file, "BLCKSZ", in.readInt32(), WalLayout.PAGE_SIZE);
    requireBuildOption(file, "RELSEG_SIZE", in.readInt32(), WalLayout.PAGES_PER_RELATION_FILE);
    ByteReader walSizes = new ByteReader(bytes).skip(layout.walSizesOffset());
    requireBuildOption(file, "XLOG_BLCKSZ", walSizes.readInt32(), WalLayout.PAGE_SIZE);
    return new PgControl(
        Bytes.getInt64(bytes, 0),
        State.values()[state - 1],
        checkpointLsn,
        Checkpoint.read(new ByteReader(bytes).skip(CHECKPOINT_OFFSET), version),
        minRecoveryLsn,
        minRecoveryTimeline,
        backupStartLsn,
        backupEndLsn,
        parameters,
        walSizes.readInt32(),
        Bytes.getInt32(bytes, layout.checksumVersionOffset()) != 0);
  }

  private static void requireIntact(Path file, byte[] bytes, PostgresVersion version) {
    ControlFileLayout layout = version.controlFileLayout();
    int length = Bytes.alignLength(layout.crcOffset() + Integer.BYTES);
    if (bytes.length < length) {
      throw new InputException(
          file + " has " + bytes.length + " bytes, and needs " + length + RESTORE_HINT);
    }
    int controlVersion = Bytes.getInt32(bytes, CONTROL_VERSION_OFFSET);
    int catalogVersion = Bytes.getInt32(bytes, CATALOG_VERSION_OFFSET);
    if (controlVersion != layout.controlVersion() || catalogVersion != version.catalogVersion()) {
      throw new InputException(
          file
              + " is not the control file of a PostgreSQL "
              + version.major()
              + " cluster, which the WAL is from: its control and catalog versions are "
              + controlVersion
              + " and "
              + catalogVersion
              + ", not "
              + layout.controlVersion()
              + " and "
              + version.catalogVersion());
    }
    if (Bytes.computeCrc(bytes, 0, layout.crcOffset())
        != Bytes.getInt32(bytes, layout.crcOffset())) {
      throw new InputException(file + " has a wrong CRC" + RESTORE_HINT);
    }
  }

  private static XlogRecords.ParameterChange readParameters(ByteReader in) {
    int walLevel = in.readInt32();
    boolean logsHints = in.readBoolean();
    in.align(4);
    return new XlogRecords.ParameterChange(
        in.readInt32(),
        in.readInt32(),
        in.readInt32(),
        in.readInt32(),
        in.readInt32(),
        walLevel,
        logsHints,
        in.readBoolean());
  }

  private static void requireBuildOption(Path file, String option, int actual, int expected) {
    if (actual != expected) {
      throw new InputException(
          file
              + " is of a server built with "
              + option
              + " "
              + actual
              + ", and walsim reads only clusters with "
              + expected);
    }
  }

  /** Whether setting a heap page all-visible advances its LSN (XLogHintBitIsNeeded). */
  public boolean isHintBitLoggingNeeded() {
    return hasChecksums || parameters.logsHints();
  }
}

package walsim.analysis.forecast;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.wal.PostgresVersion;
import walsim.wal.Rmgr;
import walsim.wal.WalRecord;

class SnapshotConflictCauseTest {
  @ParameterizedTest
  @CsvSource({
    "V15, 0x10, 0,     PRUNING_OR_VACUUM",
    "V15, 0x30, 0,     FREEZE",
    "V15, 0x40, 0,     ALL_VISIBLE",
    "V17, 0x10, 0x48,  ON_ACCESS_PRUNING",
    "V17, 0x20, 0x48,  VACUUM",
    "V17, 0x20, 0x18,  FREEZE",
    "V17, 0x20, 0x58,  COMBINED_CLEANUP",
    "V19, 0x10, 0x108, ALL_VISIBLE",
    "V19, 0x20, 0x108, ALL_VISIBLE",
    "V19, 0x20, 0x88,  VACUUM",
    "V19, 0x20, 0x148, COMBINED_CLEANUP"
  })
  void causeIsDerivedFromTheOpcodeAndTheFlags(
      PostgresVersion version, int opcode, int flags, SnapshotConflictCause expected) {
    WalRecord record = CleanupRecords.createRecord(version, Rmgr.HEAP2, opcode, flags);

    assertThat(SnapshotConflictCause.of(record)).isEqualTo(expected);
  }
}

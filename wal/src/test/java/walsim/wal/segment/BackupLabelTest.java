package walsim.wal.segment;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.wal.MemoryWal.assertInputError;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.wal.FileIo;

class BackupLabelTest {
  private static final String LOCATIONS =
      "START WAL LOCATION: 0/2000028 (file 000000030000000000000002)\nCHECKPOINT LOCATION: 0/2000060\n";

  @TempDir Path directory;

  private BackupLabel parseLabel(String text) {
    FileIo.run(() -> Files.writeString(directory.resolve("backup_label"), text));
    return BackupLabel.read(directory).orElseThrow();
  }

  @ParameterizedTest
  @CsvSource({
    "streamed, primary, END_RECORD",
    "pg_start_backup, primary, END_RECORD",
    "streamed, standby, MIN_RECOVERY_POINT",
    "pg_rewind, standby, MIN_RECOVERY_POINT",
    "pg_rewind, primary, NONE"
  })
  void methodAndSourceDecideWhereTheBackupEnds(String method, String from, BackupLabel.End end) {
    assertThat(parseLabel(LOCATIONS + "BACKUP METHOD: " + method + "\nBACKUP FROM: " + from + "\n"))
        .isEqualTo(new BackupLabel(0x2000028, 0x2000060, 3, end));
  }

  @Test
  void missingOrInvalidLineIsReported() {
    assertInputError(() -> parseLabel(LOCATIONS.lines().findFirst().orElseThrow()))
        .hasMessageContaining("backup_label, line 2: expected \"CHECKPOINT LOCATION");
    assertInputError(() -> parseLabel("START WAL LOCATION: soon\n"))
        .hasMessageContaining("line 1")
        .hasMessageContaining("found \"START WAL LOCATION: soon\"");
    assertInputError(() ->
            parseLabel(
                LOCATIONS + "BACKUP METHOD: streamed\nBACKUP FROM: primary\nSTART TIMELINE: 2\n"))
        .hasMessageContaining("line 5");
  }

  @Test
  void crlfLineEndingsAreRejected() {
    assertInputError(() -> parseLabel(LOCATIONS.replace("\n", "\r\n")))
        .hasMessageContaining("CRLF");
  }
}

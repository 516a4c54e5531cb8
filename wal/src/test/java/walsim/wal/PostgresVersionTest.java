package walsim.wal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.wal.record.MultiXactRecords;

/** Layouts and opcodes that the recorded fixtures lack, as PostgreSQL's headers define them. */
class PostgresVersionTest {
  private static WalRecord decodeRecord(
      PostgresVersion version, int rmgrId, int info, ByteWriter main) {
    byte[] bytes = new RecordBuilder(RecordType.SWITCH, main).encode();
    bytes[RecordHeader.RMGR] = (byte) rmgrId;
    bytes[RecordHeader.INFO] = (byte) info;
    return new WalRecord(version).decode(bytes, 0, 0, 0);
  }

  @ParameterizedTest
  @CsvSource({
    "V19, 0, 0xC0, XLOG/ASSIGN_LSN, OTHER",
    "V18, 14, 0x70, Gist/ASSIGN_LSN, OTHER",
    "V14, 4, 0x10, Database/DROP, DATABASE_DROP",
    "V15, 4, 0x10, Database/CREATE_WAL_LOG, DATABASE_CREATE_WAL_LOG",
    "V19, 4, 0x20, Database/DROP, DATABASE_DROP"
  })
  void opcodeIsDecodedPerVersion(
      PostgresVersion version, int rmgrId, int info, String expectedName, RecordType expectedType) {
    WalRecord record = decodeRecord(version, rmgrId, info, new ByteWriter().writeZeros(4));

    assertThat(record.kind()).hasToString(expectedName);
    assertThat(record.type()).isEqualTo(expectedType);
  }

  @ParameterizedTest
  @CsvSource({"V18, 0, 0xC0", "V18, 0, 0xF0", "V19, 9, 0x40", "V19, 14, 0x70"})
  void opcodeOfAnotherVersionIsRejected(PostgresVersion version, int rmgrId, int info) {
    assertThatThrownBy(() -> decodeRecord(version, rmgrId, info, new ByteWriter().writeZeros(4)))
        .isInstanceOf(MalformedWalException.class)
        .hasMessageContaining("has no opcode");
  }

  /** The sizes are those of the development branch in January 2027. */
  @ParameterizedTest
  @CsvSource({
    "0, 0x00, 104, XLOG/CHECKPOINT_SHUTDOWN has 104 bytes of main data instead of 96",
    "0, 0x10, 104, XLOG/CHECKPOINT_ONLINE has 104 bytes of main data instead of 96",
    "0, 0x30, 8, XLOG/NEXTOID has 8 bytes of main data instead of 4",
    "0, 0xE0, 8, XLOG/CHECKPOINT_REDO has 8 bytes of main data instead of 4",
    "22, 0x00, 4, invalid resource manager id 22"
  })
  void version20RecordWithVersion19PageMagicIsRejected(
      int rmgrId, int info, int mainLength, String expectedFinding) {
    assertThatThrownBy(() ->
            decodeRecord(
                PostgresVersion.V19, rmgrId, info, new ByteWriter().writeZeros(mainLength)))
        .isInstanceOf(MalformedWalException.class)
        .hasMessageContainingAll(expectedFinding, "development build of 20");
  }

  @Test
  void multixactOffsetsOf19Exceed32Bits() {
    long offset = 5_000_000_000L;
    var create =
        new ByteWriter()
            .writeInt32(7)
            .writeZeros(4)
            .writeInt64(offset)
            .writeInt32(1)
            .writeInt32(900)
            .writeInt32(3);
    var truncate = new ByteWriter().writeInt32(5).writeInt32(7).writeInt64(offset);

    assertThat(MultiXactRecords.Create.of(decodeRecord(PostgresVersion.V19, 6, 0x20, create)))
        .isEqualTo(
            new MultiXactRecords.Create(7, offset, List.of(new MultiXactRecords.Member(900, 3))));
    assertThat(MultiXactRecords.Truncate.of(decodeRecord(PostgresVersion.V19, 6, 0x30, truncate)))
        .isEqualTo(new MultiXactRecords.TruncateBefore(7, offset));
  }
}

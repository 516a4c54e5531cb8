package walsim.wal.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static walsim.wal.MemoryWal.decodeRecord;

import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import walsim.wal.ByteWriter;
import walsim.wal.ForkNumber;
import walsim.wal.MalformedWalException;
import walsim.wal.RecordBuilder;
import walsim.wal.RecordType;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;

/** Each sample's expected bytes follow PostgreSQL 15's structs, with one hex group per field. */
class TypedRecordsTest {
  private static final RelFileLocator FILE = new RelFileLocator(0x67F, 5, 0x4000);
  private static final String FILE_HEX = " 7f060000 05000000 00400000 ";
  private static final List<Invalidation> MESSAGES = List.of(Invalidation.ofRelation(5, 0x4000));
  private static final String MESSAGES_HEX = " 01000000 fe000000 05000000 00400000 00000000 ";

  record Sample<T>(
      String name,
      T value,
      Function<T, RecordBuilder> write,
      Function<WalRecord, T> read,
      String hex) {
    RecordBuilder builder() {
      return write.apply(value);
    }

    @Override
    public String toString() {
      return name;
    }
  }

  static List<Sample<?>> createSamples() {
    return List.of(
        new Sample<>(
            "XLOG/CHECKPOINT_ONLINE",
            new Checkpoint(1, 2, 3, 0x100000004L, 5, 6, 7, 8),
            value -> value.toRecord(false),
            Checkpoint::of,
            "0100000000000000 02000000 03000000 01 00000000000000 0400000001000000 05000000 01000000 00000000 06000000 01000000 01000000 01000000 00000000 0700000000000000 00000000 00000000 08000000 00000000"),
        new Sample<>(
            "XLOG/END_OF_RECOVERY",
            new XlogRecords.EndOfRecovery(1, 3, 2),
            XlogRecords.EndOfRecovery::toRecord,
            XlogRecords.EndOfRecovery::of,
            "0100000000000000 03000000 02000000"),
        new Sample<>(
            "XLOG/NEXTOID",
            new XlogRecords.NextOid(0x6000),
            XlogRecords.NextOid::toRecord,
            XlogRecords.NextOid::of,
            "00600000"),
        new Sample<>(
            "CLOG/ZEROPAGE",
            new XlogRecords.ClogZeroPage(9),
            XlogRecords.ClogZeroPage::toRecord,
            XlogRecords.ClogZeroPage::of,
            "09000000"),
        new Sample<>(
            "Storage/CREATE",
            new XlogRecords.StorageCreate(FILE, ForkNumber.INIT),
            XlogRecords.StorageCreate::toRecord,
            XlogRecords.StorageCreate::of,
            FILE_HEX + "03000000"),
        new Sample<>(
            "Storage/TRUNCATE",
            new XlogRecords.StorageTruncate(9, FILE, 7),
            XlogRecords.StorageTruncate::toRecord,
            XlogRecords.StorageTruncate::of,
            "09000000" + FILE_HEX + "07000000"),
        new Sample<>(
            "Standby/LOCK",
            List.of(new StandbyRecords.LoggedLock(3, 5, 7)),
            StandbyRecords.LoggedLock::toRecord,
            StandbyRecords.LoggedLock::readAll,
            "01000000 03000000 05000000 07000000"),
        new Sample<>(
            "Standby/RUNNING_XACTS",
            new StandbyRecords.RunningXacts(new int[] {5, 4}, new int[] {6}, true, 9, 4, 8),
            StandbyRecords.RunningXacts::toRecord,
            StandbyRecords.RunningXacts::of,
            "02000000 01000000 01 000000 09000000 04000000 08000000 05000000 04000000 06000000"),
        new Sample<>(
            "Transaction/ASSIGNMENT",
            new StandbyRecords.Assignment(4, new int[] {5, 6}),
            StandbyRecords.Assignment::toRecord,
            StandbyRecords.Assignment::of,
            "04000000 02000000 05000000 06000000"),
        new Sample<>(
            "Transaction/ABORT",
            new TransactionEndRecord(false, false, 4, 1, new int[0], List.of(), List.of(), false),
            TransactionEndRecord::toRecord,
            TransactionEndRecord::of,
            "0100000000000000"),
        new Sample<>(
            "Transaction/COMMIT_PREPARED",
            new TransactionEndRecord(
                true, true, 4, 1, new int[] {6}, List.of(FILE), MESSAGES, true),
            TransactionEndRecord::toRecord,
            TransactionEndRecord::of,
            "0100000000000000 5f000000 05000000 7f060000 01000000 06000000 01000000"
                + FILE_HEX
                + MESSAGES_HEX
                + "04000000"),
        new Sample<>(
            "Transaction/PREPARE",
            new PrepareRecord(
                4,
                "p1",
                5,
                1,
                new int[] {6},
                List.of(),
                List.of(FILE),
                List.of(),
                List.of(new PrepareRecord.HeldLock(0, 5, 0x4000, 0, 8))),
            PrepareRecord::toRecord,
            PrepareRecord::of,
            "3445f957 94000000 04000000 05000000 0100000000000000 0a000000 01000000 00000000 01000000 00000000 00000000 00000000 00 00 0300 0000000000000000 0000000000000000 7031000000000000 0600000000000000"
                + FILE_HEX
                + "00000000 14000000 01 00 0000 05000000 00400000 00000000 0000 00 01 08000000 00000000 00000000 00 00 0000"),
        new Sample<>(
            "Heap/INSERT",
            new HeapRecords.Insert(2, 1),
            HeapRecords.Insert::toRecord,
            HeapRecords.Insert::of,
            "0200 01"),
        new Sample<>(
            "Heap/DELETE",
            new HeapRecords.SetXmax(4, 2, 0x10, 1),
            stamp -> stamp.toDeleteRecord(new byte[0]),
            HeapRecords.SetXmax::of,
            "04000000 0200 10 01"),
        new Sample<>(
            "Heap/HOT_UPDATE",
            new HeapRecords.Update(1, 2, 3, 4, 5, 6),
            value -> value.toRecord(true),
            HeapRecords.Update::of,
            "01000000 0200 03 04 05000000 0600"),
        new Sample<>(
            "Heap2/PRUNE",
            new HeapRecords.Prune(4, 2, 3),
            HeapRecords.Prune::toRecord,
            HeapRecords.Prune::of,
            "04000000 0200 0300"),
        new Sample<>(
            "Heap2/VACUUM",
            new HeapRecords.Vacuum(3),
            HeapRecords.Vacuum::toRecord,
            HeapRecords.Vacuum::of,
            "0300"),
        new Sample<>(
            "Btree/INSERT_UPPER",
            new BtreeRecords.Insert(3),
            value -> value.toRecord(false),
            BtreeRecords.Insert::of,
            "0300"),
        new Sample<>(
            "Btree/SPLIT_L",
            new BtreeRecords.Split(1, 2, 3, 4),
            value -> value.toRecord(true),
            BtreeRecords.Split::of,
            "01000000 0200 0300 0400"),
        new Sample<>(
            "Btree/VACUUM",
            new BtreeRecords.DeleteItems(0, 2, 3),
            BtreeRecords.DeleteItems::toVacuumRecord,
            BtreeRecords.DeleteItems::of,
            "0200 0300"),
        new Sample<>(
            "Btree/MARK_PAGE_HALFDEAD",
            new BtreeRecords.HalfDead(1, 2, 3, 4, -1),
            BtreeRecords.HalfDead::toRecord,
            BtreeRecords.HalfDead::of,
            "0100 0000 02000000 03000000 04000000 ffffffff"),
        new Sample<>(
            "Btree/UNLINK_PAGE",
            new BtreeRecords.Unlink(1, 2, 3, 0x100000004L, 5, 6, 7),
            BtreeRecords.Unlink::toRecord,
            BtreeRecords.Unlink::of,
            "01000000 02000000 03000000 00000000 0400000001000000 05000000 06000000 07000000"),
        new Sample<>(
            "Btree/NEWROOT",
            new BtreeRecords.NewRoot(3, 1),
            BtreeRecords.NewRoot::toRecord,
            BtreeRecords.NewRoot::of,
            "03000000 01000000"),
        new Sample<>(
            "Btree/REUSE_PAGE",
            new BtreeRecords.ReusePage(FILE, 2, 0x100000004L),
            BtreeRecords.ReusePage::toRecord,
            BtreeRecords.ReusePage::of,
            FILE_HEX + "02000000 0400000001000000"));
  }

  private static byte[] parseHex(String hex) {
    return HexFormat.of().parseHex(hex.replace(" ", ""));
  }

  private static WalRecord createRecord(RecordType type, boolean flagged, byte[] main) {
    return decodeRecord(
        new RecordBuilder(type, new ByteWriter().writeBytes(main)).setInfoFlag(flagged).encode());
  }

  @ParameterizedTest
  @MethodSource("createSamples")
  void hasPostgresLayoutAndRoundTrips(Sample<?> sample) {
    WalRecord record = decodeRecord(sample.builder().encode());

    assertThat(record.kind()).hasToString(sample.name);
    assertThat(record.main().readBytes(record.main().remaining()))
        .inHexadecimal()
        .isEqualTo(parseHex(sample.hex));
    assertThat((Object) sample.read.apply(record))
        .usingRecursiveComparison()
        .isEqualTo(sample.value);
  }

  @ParameterizedTest
  @MethodSource("createSamples")
  void truncatedDataIsMalformed(Sample<?> sample) {
    WalRecord whole = decodeRecord(sample.builder().encode());
    for (int length = 0; length < whole.main().remaining(); length++) {
      WalRecord cut =
          createRecord(whole.type(), whole.hasInfoFlag(), whole.main().readBytes(length));
      assertThatThrownBy(() -> sample.read.apply(cut))
          .isInstanceOf(MalformedWalException.class)
          .hasMessage("a field extends past the end of the data");
    }
  }

  @Test
  void droppedStatisticsAreParsedBetweenRelationsAndInvalidations() {
    String statistics = "01000000 02000000 05000000 00400000";
    TransactionEndRecord commit =
        TransactionEndRecord.of(
            createRecord(
                RecordType.COMMIT,
                true,
                parseHex(
                    "0100000000000000 0c010000 01000000" + FILE_HEX + statistics + MESSAGES_HEX)));

    assertThat(commit.droppedFiles()).containsExactly(FILE);
    assertThat(commit.invalidations()).isEqualTo(MESSAGES);
  }

  @ParameterizedTest
  @CsvSource({
    "02000000, ffffff7f",
    "02000000, ffffffff",
    "04000000, ffffff7f",
    "04000000, ffffffff"
  })
  void impossibleCountIsMalformed(String parts, String count) {
    WalRecord commit =
        createRecord(RecordType.COMMIT, true, parseHex("0100000000000000" + parts + count));

    assertThatThrownBy(() -> TransactionEndRecord.of(commit))
        .isInstanceOf(MalformedWalException.class);
  }

  @Test
  void timestampsCountMicrosecondsFromTheYear2000() {
    Instant instant = Instant.parse("2000-01-02T00:00:00.000001Z");

    assertThat(XlogRecords.toTimestamp(instant)).isEqualTo(86_400_000_001L);
    assertThat(XlogRecords.toInstant(86_400_000_001L)).isEqualTo(instant);
  }
}

package walsim.wal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static walsim.wal.MemoryWal.assertInputError;
import static walsim.wal.MemoryWal.decodeRecord;
import static walsim.wal.MemoryWal.generateRandomBytes;

import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32C;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WalRecordTest {
  private static final RelFileLocator TABLE = new RelFileLocator(1663, 5, 16384);

  /** A heap insert by xid 1000 into block 7 of {@link #TABLE}, laid out as XLogRecord says. */
  private static final String INSERT =
      "33000000"
          + "e8030000"
          + "0000000000000000"
          + "80"
          + "0a"
          + "0000"
          + "00000000" // header
          + "00"
          + "60"
          + "0200"
          + "7f060000"
          + "05000000"
          + "00400000"
          + "07000000" // block 0
          + "ff03" // length of the main data
          + "aabb"
          + "010000"; // block data, main data

  record Block(int id, int relation, int number, boolean willInit, int dataLength) {
    /** Multiples of 64 share a slot in a record's cache of locators. */
    RelFileLocator locator() {
      return new RelFileLocator(1663, 5, relation * 64);
    }
  }

  @Provide
  Arbitrary<List<Block>> generateBlocks() {
    return Combinators.combine(
            Arbitraries.integers().between(0, 32),
            Arbitraries.integers().between(1, 3),
            Arbitraries.integers(),
            Arbitraries.of(true, false),
            Arbitraries.integers().between(0, 600))
        .as(Block::new)
        .list()
        .uniqueElements(Block::id)
        .ofMaxSize(6)
        .map(blocks -> blocks.stream().sorted(Comparator.comparingInt(Block::id)).toList());
  }

  private static RecordBuilder createInsertRecord() {
    return new RecordBuilder(RecordType.HEAP_INSERT, new ByteWriter().writeUint16(1).writeUint8(0))
        .setXid(1000)
        .setInfoFlag(true)
        .addBlock(0, TABLE, 7, true, new byte[] {(byte) 0xAA, (byte) 0xBB});
  }

  private static byte[] readRemainingBytes(ByteReader in) {
    return in.readBytes(in.remaining());
  }

  @Test
  void builderWritesPostgresLayout() {
    assertThat(HexFormat.of().formatHex(createInsertRecord().encode())).isEqualTo(INSERT);
  }

  @Property(seed = "1", tries = 300)
  void reusedViewDecodesEachEncodedRecord(
      @ForAll("generateBlocks") List<Block> blocks,
      @ForAll int xid,
      @ForAll @IntRange(max = 520) int mainLength) {
    var builder =
        new RecordBuilder(
                RecordType.BTREE_UNLINK,
                new ByteWriter().writeBytes(generateRandomBytes(mainLength, xid)))
            .setXid(xid);
    blocks.forEach(block ->
        builder.addBlock(
            block.id,
            block.locator(),
            block.number,
            block.willInit,
            generateRandomBytes(block.dataLength, block.id)));

    WalRecord record =
        decodeRecord(createInsertRecord().encode()).decode(builder.encode(), 0, 0, 0);

    assertThat(record.type()).isEqualTo(RecordType.BTREE_UNLINK);
    assertThat(record.xid()).isEqualTo(xid);
    assertThat(readRemainingBytes(record.main())).isEqualTo(generateRandomBytes(mainLength, xid));
    assertThat(record.listBlocks()).hasSameSizeAs(blocks);
    for (Block block : blocks) {
      BlockRef read = record.getBlock(block.id);
      assertThat(List.of(read.locator(), read.blockNumber(), read.willInit()))
          .isEqualTo(List.of(block.locator(), block.number, block.willInit));
      assertThat(readRemainingBytes(read.data()))
          .isEqualTo(generateRandomBytes(block.dataLength, block.id));
    }
  }

  @Property(seed = "2", tries = 100)
  void restoredImageHasZerosInItsHole(
      @ForAll @IntRange(min = 24, max = 4096) int holeAt,
      @ForAll @IntRange(max = 4096) int holeLength,
      @ForAll boolean apply) {
    byte[] page = generateRandomBytes(8192, holeAt);
    RecordBuilder builder = createInsertRecord();
    builder.addImage(0, page, holeAt, holeAt + holeLength, apply);
    WalRecord record = decodeRecord(builder.encode());
    BlockRef block = record.getBlock(0);
    byte[] restored = generateRandomBytes(8192, -1);
    block.restoreImage(restored);

    Arrays.fill(page, holeAt, holeAt + holeLength, (byte) 0);
    assertThat(restored).isEqualTo(page);
    assertThat(record.getTotalImageLength()).isEqualTo(8192 - holeLength);
    assertThat(block.appliesImage()).isEqualTo(apply);
    assertThat(block.data().remaining()).as("a new row stays, for decoders").isEqualTo(2);
  }

  @Test
  void originAndTopLevelXidHeadersAreSkipped() {
    byte[] bytes =
        HexFormat.of().parseHex(INSERT.replace("ff03", "fd0100" + "fce7030000" + "ff03"));
    Bytes.putInt32(bytes, 0, bytes.length);

    assertThat(readRemainingBytes(decodeRecord(bytes).main())).containsExactly(1, 0, 0);
  }

  @Test
  void checksumIsCrc32cOfTheBodyAndThenTheHeader() {
    byte[] record = createInsertRecord().encode();
    RecordHeader.setPreviousLsnAndCrc(record, 0, 0x1000028, new CRC32C());
    var crc = new CRC32C();
    crc.update(record, 24, record.length - 24);
    crc.update(record, 0, 20);

    assertThat(Bytes.getInt32(record, 20)).isEqualTo((int) crc.getValue());
    assertThat(Bytes.getInt64(record, 8)).isEqualTo(0x1000028);
  }

  @Test
  void everyFlippedBitAfterTheLengthBreaksTheChecksum() {
    byte[] record = createInsertRecord().encode();
    RecordHeader.setPreviousLsnAndCrc(record, 0, 0x1000028, new CRC32C());
    assertThat(RecordHeader.hasValidChecksum(record, 0, new CRC32C())).isTrue();
    for (int bit = 32; bit < record.length * 8; bit++) {
      byte[] flipped = record.clone();
      flipped[bit / 8] ^= (byte) (1 << bit % 8);
      assertThat(RecordHeader.hasValidChecksum(flipped, 0, new CRC32C()))
          .as("bit %d", bit)
          .isFalse();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "17, 22, invalid resource manager id 22",
    "17, 7, RelMap has no opcode 0x80",
    "24, 33, block id 33 is invalid or out of order",
    "25, 0xE0, the first block reference has no relation",
    "45, 4, the sub-header lengths do not sum to the record length",
    "0, 50, the sub-header lengths do not sum to the record length"
  })
  void malformedRecordIsRejectedWithLsnAndCause(int at, int value, String cause) {
    var wal = new MemoryWal(WalLayout.DEFAULT, 1, Lsn.NONE);
    WalBatch batch = wal.append(List.of(createInsertRecord()));
    batch.bytes()[at] = (byte) value;

    assertInputError(() -> MemoryWal.readEntries(wal, Lsn.NONE))
        .hasMessage("memory: the record at 0/10000A0 cannot be read: " + cause);
  }

  @ParameterizedTest
  @CsvSource({
    "0, 0x40, XLOG/SWITCH, SWITCH",
    "0, 0xD0, XLOG/OVERWRITE_CONTRECORD, OVERWRITE_CONTRECORD",
    "1, 0xB0, Transaction/COMMIT_PREPARED, COMMIT_PREPARED",
    "8, 0x10, Standby/RUNNING_XACTS, RUNNING_XACTS",
    "9, 0x10, Heap2/PRUNE, HEAP_PRUNE",
    "10, 0x82, Heap/INSERT+INIT, HEAP_INSERT",
    "11, 0x80, Btree/UNLINK_PAGE, BTREE_UNLINK",
    "21, 0x00, LogicalMessage/MESSAGE, LOGICAL_MESSAGE"
  })
  void kindsHaveTheNamesOfPgWaldump(int rmgr, int info, String name, RecordType type) {
    assertThat(RecordKind.of(PostgresVersion.NATIVE, rmgr, info)).hasToString(name);
    assertThat(RecordKind.of(PostgresVersion.NATIVE, rmgr, info).type()).isEqualTo(type);
  }

  @Test
  void commitsWithAndWithoutXinfoAreCountedTogether() {
    var counts = new RecordCounts(PostgresVersion.NATIVE);
    counts.add(RecordKind.of(PostgresVersion.NATIVE, 10, 0x00));
    counts.add(RecordKind.of(PostgresVersion.NATIVE, 1, 0x00));
    counts.add(RecordKind.of(PostgresVersion.NATIVE, 1, 0x80), 2);

    assertThat(counts.getCountsByName())
        .containsExactly(entry("Transaction/COMMIT", 3L), entry("Heap/INSERT", 1L));
  }
}

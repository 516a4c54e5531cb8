package walsim.engine.page;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.engine.page.RedoFixture.encodeOffsets;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.wal.ByteWriter;
import walsim.wal.Bytes;
import walsim.wal.PostgresVersion;
import walsim.wal.RecordBuilder;
import walsim.wal.RecordType;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;
import walsim.wal.record.HeapRecords;

/** Redo that differs between versions, as in each one's nbtxlog.c and heapam_xlog.c. */
class RedoRulesTest {
  private static final int CYCLE_ID_OFFSET = Page.SIZE - 2;
  private static final int XID = 900;

  private final Page page = new Page();

  /** Returns whether the page's LSN advances regardless of checksums. */
  private boolean applyRecord(PostgresVersion version, RecordBuilder builder, byte[] blockData) {
    builder.addBlock(0, new RelFileLocator(1663, 5, 16384), 0, false, blockData);
    WalRecord record = new WalRecord(version).decode(builder.encode(), 0, 0, 0);
    return PageEdits.apply(record, record.getBlock(0), page);
  }

  private void insertTuple(PostgresVersion version, int xid, int infomask) {
    byte[] tuple = RedoFixture.encodeTuple(false, 1);
    Bytes.putInt16(tuple, 2, infomask);
    applyRecord(
        version, new HeapRecords.Insert(1, 0).toRecord().setXid(xid).setInfoFlag(true), tuple);
  }

  @ParameterizedTest
  @CsvSource({
    "V15, BTREE_VACUUM, 7",
    "V17, BTREE_VACUUM, 7",
    "V18, BTREE_VACUUM, 0",
    "V19, BTREE_VACUUM, 0",
    "V18, BTREE_DELETE, 7",
    "V19, BTREE_DELETE, 7"
  })
  void onlyBtreeVacuumFrom18ZeroesTheCycleId(
      PostgresVersion version, RecordType type, int expectedId) {
    new BtreePage(page).init(0, 0, 0, BtreePage.LEAF);
    page.appendItem(BigintTuples.encodeEntry(1, Tid.of(0, 1)));
    Bytes.putInt16(page.bytes(), CYCLE_ID_OFFSET, 7);
    var main =
        new ByteWriter()
            .writeZeros(type == RecordType.BTREE_DELETE ? 4 : 0)
            .writeUint16(1)
            .writeUint16(0);

    applyRecord(version, new RecordBuilder(type, main), encodeOffsets(1));

    assertThat(page.maxOffset()).isZero();
    assertThat(Bytes.getUint16(page.bytes(), CYCLE_ID_OFFSET)).isEqualTo(expectedId);
  }

  @ParameterizedTest
  @CsvSource({"V18, 900, 0, 0", "V19, 900, 0, 900", "V19, 900, 0x300, 0", "V19, 1, 0, 0"})
  void insertSetsThePruneXidIn19UnlessFrozenOrBootstrapping(
      PostgresVersion version, int xid, int infomask, int expectedPruneXid) {
    insertTuple(version, xid, infomask);

    assertThat(page.pruneXid()).isEqualTo(expectedPruneXid);
  }

  @Test
  void pruneRecordThatOnlySetsTheMapLeavesTheHeapLsn() {
    insertTuple(PostgresVersion.V19, XID, 0);
    var setsMap = new RecordBuilder(RecordType.HEAP_PRUNE, new ByteWriter().writeUint16(0x100));

    assertThat(applyRecord(PostgresVersion.V19, setsMap, new byte[0])).isFalse();
    assertThat(page.hasFlag(Page.ALL_VISIBLE)).isTrue();
    assertThat(page.pruneXid()).isZero();
  }

  @Test
  void pruneRecordThatAlsoFreesAPointerAdvancesTheHeapLsn() {
    insertTuple(PostgresVersion.V19, XID, 0);
    var freesPointer =
        new RecordBuilder(RecordType.HEAP_FREEZE, new ByteWriter().writeUint16(0x380));

    assertThat(applyRecord(PostgresVersion.V19, freesPointer, encodeOffsets(1, 1))).isTrue();
    assertThat(page.hasFlag(Page.ALL_VISIBLE)).isTrue();
  }
}

package walsim.analysis.dump;

import java.util.List;
import walsim.wal.ByteTextBuilder;
import walsim.wal.RecordType;
import walsim.wal.WalRecord;
import walsim.wal.record.BtreeRecords;
import walsim.wal.record.HeapPruneFreeze;
import walsim.wal.record.HeapRecords;
import walsim.wal.record.MapChange;

/** Describes Heap, Heap2 and Btree records. */
final class PageDescriptions {
  private static final List<String> LOCK_BITS =
      List.of("IS_MULTI ", "LOCK_ONLY ", "EXCL_LOCK ", "KEYSHR_LOCK ", "KEYS_UPDATED ");

  private PageDescriptions() {}

  static void describeHeapRecord(WalRecord record, ValueFormatter values, ByteTextBuilder out) {
    if (HeapPruneFreeze.hasLaterLayout(record)) {
      describePruneFreeze(record, out);
      return;
    }
    switch (record.type()) {
      case HEAP_INSERT -> {
        HeapRecords.Insert insert = HeapRecords.Insert.of(record);
        appendFlags(out.appendField("off ", insert.offset()), insert.flags());
      }
      case HEAP_MULTI_INSERT -> {
        HeapRecords.MultiInsert insert = HeapRecords.MultiInsert.of(record);
        appendFlags(out.appendField("", insert.offsets().length).append(" tuples"), insert.flags());
        describeMapBits(record, out);
      }
      case HEAP_DELETE, HEAP_LOCK, HEAP_LOCK_UPDATED -> describeSetXmax(record, out);
      case HEAP_UPDATE, HEAP_HOT_UPDATE -> describeUpdate(HeapRecords.Update.of(record), out);
      case HEAP_CONFIRM, HEAP_INPLACE ->
          out.appendField("off ", HeapRecords.TupleOffset.of(record).offset());
      case HEAP_TRUNCATE -> {
        HeapRecords.Truncate truncate = HeapRecords.Truncate.of(record);
        out.appendIf((truncate.flags() & HeapRecords.Truncate.CASCADE) != 0, "cascade ");
        out.appendIf(
            (truncate.flags() & HeapRecords.Truncate.RESTART_SEQUENCES) != 0, "restart_seqs ");
        out.appendField("nrelids ", truncate.relations().length)
            .appendIf(truncate.relations().length > 0, " relids");
        for (int oid : truncate.relations()) {
          values.appendRelation(out, " ", truncate.database(), oid);
        }
      }
      case HEAP_PRUNE -> {
        HeapRecords.Prune prune = HeapRecords.Prune.of(record);
        out.appendField("latestRemovedXid ", prune.horizon());
        out.appendField(" nredirected ", prune.redirected()).appendField(" ndead ", prune.dead());
      }
      case HEAP_VACUUM -> out.appendField("nunused ", HeapRecords.Vacuum.of(record).unused());
      case HEAP_FREEZE -> {
        HeapRecords.Freeze freeze = HeapRecords.Freeze.of(record);
        out.appendField("cutoff xid ", freeze.cutoff()).appendField(" ntuples ", freeze.tuples());
      }
      case HEAP_VISIBLE -> {
        HeapRecords.Visible visible = HeapRecords.Visible.of(record);
        appendFlags(out.appendField("cutoff xid ", visible.horizon()), visible.bits());
      }
      default -> NonRedoDescriptions.describeRecord(record, values, out);
    }
  }

  /** The counts come from the block data, which a record with a full-page image omits. */
  private static void describePruneFreeze(WalRecord record, ByteTextBuilder out) {
    out.appendField("snapshotConflictHorizon ", HeapPruneFreeze.readConflictHorizon(record));
    describeMapBits(record, out);
    if (!record.getBlock(0).appliesImage()) {
      HeapPruneFreeze cleanup = HeapPruneFreeze.of(record);
      out.appendField(" nredirected ", cleanup.redirected().remaining() / 4)
          .appendField(" ndead ", cleanup.dead().remaining() / 2);
      out.appendField(" nunused ", cleanup.unused().remaining() / 2)
          .appendField(" nfrozen ", cleanup.frozen().size());
    }
  }

  private static void describeMapBits(WalRecord record, ByteTextBuilder out) {
    int bits = MapChange.getSetBits(record);
    if (bits != 0) {
      out.append(" vm_flags 0x").appendHex(bits, 2);
    }
  }

  private static void describeSetXmax(WalRecord record, ByteTextBuilder out) {
    HeapRecords.SetXmax setXmax = HeapRecords.SetXmax.of(record);
    out.appendField("off ", setXmax.offset());
    if (record.type() != RecordType.HEAP_DELETE) {
      out.appendField(record.type() == RecordType.HEAP_LOCK ? ": xid " : ": xmax ", setXmax.xmax())
          .append(":");
    }
    appendLockBits(appendFlags(out, setXmax.flags()), setXmax.lockBits());
  }

  private static void describeUpdate(HeapRecords.Update update, ByteTextBuilder out) {
    out.appendField("off ", update.oldOffset()).appendField(" xmax ", update.oldXmax());
    appendLockBits(appendFlags(out, update.flags()), update.oldLockBits());
    out.appendField("; new off ", update.newOffset()).appendField(" xmax ", update.newXmax());
  }

  private static ByteTextBuilder appendFlags(ByteTextBuilder out, int flags) {
    return out.append(" flags 0x").appendHex(flags, 2);
  }

  private static void appendLockBits(ByteTextBuilder out, int bits) {
    out.append(" ");
    for (int i = 0; i < LOCK_BITS.size(); i++) {
      out.appendIf((bits >> i & 1) != 0, LOCK_BITS.get(i));
    }
  }

  static void describeBtreeRecord(WalRecord record, ValueFormatter values, ByteTextBuilder out) {
    switch (record.type()) {
      case BTREE_INSERT_LEAF, BTREE_INSERT_UPPER, BTREE_INSERT_META, BTREE_INSERT_POSTING ->
          out.appendField("off ", BtreeRecords.Insert.of(record).offset());
      case BTREE_SPLIT_LEFT, BTREE_SPLIT_RIGHT -> {
        BtreeRecords.Split split = BtreeRecords.Split.of(record);
        out.appendField("level ", split.level())
            .appendField(", firstrightoff ", split.firstRightOffset());
        out.appendField(", newitemoff ", split.newOffset())
            .appendField(", postingoff ", split.postingPosition());
      }
      case BTREE_DEDUP ->
          out.appendField("nintervals ", BtreeRecords.Dedup.of(record).intervalCount());
      case BTREE_DELETE, BTREE_VACUUM -> {
        BtreeRecords.DeleteItems deleteItems = BtreeRecords.DeleteItems.of(record);
        if (record.type() == RecordType.BTREE_DELETE) {
          out.appendField("latestRemovedXid ", deleteItems.horizon()).append("; ");
        }
        out.appendField("ndeleted ", deleteItems.deletedCount())
            .appendField("; nupdated ", deleteItems.updatedCount());
      }
      case BTREE_HALF_DEAD -> {
        BtreeRecords.HalfDead halfDead = BtreeRecords.HalfDead.of(record);
        out.appendField("topparent ", halfDead.topParent()).appendField("; leaf ", halfDead.leaf());
        out.appendField("; left ", halfDead.left()).appendField("; right ", halfDead.right());
      }
      case BTREE_UNLINK, BTREE_UNLINK_META -> describeUnlink(BtreeRecords.Unlink.of(record), out);
      case BTREE_NEW_ROOT -> out.appendField("lev ", BtreeRecords.NewRoot.of(record).level());
      case BTREE_REUSE_PAGE -> {
        BtreeRecords.ReusePage reuse = BtreeRecords.ReusePage.of(record);
        values
            .appendFile(out, "rel ", reuse.locator())
            .appendFullXid("; latestRemovedXid ", reuse.horizon());
      }
      case BTREE_META_CLEANUP ->
          out.appendField(
              "last_cleanup_num_delpages ",
              BtreeRecords.Metadata.read(record.getBlock(0).data()).deletedPages());
      default -> throw new IllegalArgumentException(record.kind() + " is not a B-tree record");
    }
  }

  private static void describeUnlink(BtreeRecords.Unlink unlink, ByteTextBuilder out) {
    out.appendField("left ", unlink.left()).appendField("; right ", unlink.right());
    out.appendField("; level ", unlink.level()).appendFullXid("; safexid ", unlink.safeXid());
    out.appendField("; leafleft ", unlink.leafLeft())
        .appendField("; leafright ", unlink.leafRight());
    out.appendField("; leaftopparent ", unlink.leafTopParent());
  }
}

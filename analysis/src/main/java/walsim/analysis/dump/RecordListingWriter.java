package walsim.analysis.dump;

import java.io.OutputStream;
import walsim.wal.BlockRef;
import walsim.wal.ByteTextBuilder;
import walsim.wal.ForkNumber;
import walsim.wal.InputException;
import walsim.wal.ReadableWal;
import walsim.wal.WalEnd;
import walsim.wal.WalRecord;

/** Lists WAL records as text, one on each line. */
public final class RecordListingWriter implements RecordFilter.Visitor {
  private static final int RMGR_WIDTH = 11;
  private static final String[] PADDING = new String[RMGR_WIDTH + 1];

  static {
    for (int length = 0; length <= RMGR_WIDTH; length++) {
      PADDING[length] = " ".repeat(RMGR_WIDTH - length) + " len (rec/tot): ";
    }
  }

  private final ValueFormatter values;
  private final OutputStream out;
  private final ByteTextBuilder text = new ByteTextBuilder();

  /** The length of {@link #text} up to the end of its last complete line. */
  private int completeLength;

  private RecordListingWriter(ValueFormatter values, OutputStream out) {
    this.values = values;
    this.out = out;
  }

  /** If the WAL is damaged, writes the complete lines before the damage and then throws. */
  public static WalEnd writeText(
      ReadableWal wal, RecordFilter filter, ValueFormatter values, OutputStream out) {
    var writer = new RecordListingWriter(values, out);
    try {
      return filter.scan(wal, writer);
    } catch (InputException e) {
      writer.text.truncate(writer.completeLength);
      throw e;
    } finally {
      writer.text.drainTo(out);
    }
  }

  @Override
  public void onIdle() {
    text.drainTo(out);
    completeLength = 0;
  }

  @Override
  public void visitSelected(WalRecord record) {
    appendHeader(record);
    RecordDescriptions.describeRecord(record, values, text);
    for (int id = 0; id < record.getBlockIdLimit(); id++) {
      if (record.hasBlock(id)) {
        appendBlockReference(record.getBlock(id));
      }
    }
    if (text.append("\n").length() >= ByteTextBuilder.FLUSH_SIZE) {
      text.drainTo(out);
    }
    completeLength = text.length();
  }

  private void appendHeader(WalRecord record) {
    String rmgr = record.kind().rmgrName();
    text.append("rmgr: ").append(rmgr).append(PADDING[Math.min(rmgr.length(), RMGR_WIDTH)]);
    text.appendPadded(record.length() - record.getTotalImageLength(), 6, ' ');
    text.append("/")
        .appendPadded(record.length(), 6, ' ')
        .append(", tx: ")
        .appendPadded(record.xid(), 10, ' ');
    text.appendLsn(", lsn: ", record.lsn(), 8).appendLsn(", prev ", record.previousLsn(), 8);
    text.append(", desc: ").append(record.kind().name()).append(" ");
  }

  private void appendBlockReference(BlockRef block) {
    values.appendFile(text.appendField(", blkref #", block.id()), ": rel ", block.locator());
    if (block.fork() != ForkNumber.MAIN) {
      text.append(" fork ").append(block.fork().label());
    }
    text.appendField(" blk ", block.blockNumber());
    if (block.hasImage()) {
      text.append(block.appliesImage() ? " FPW" : " FPW for WAL verification");
    }
  }
}

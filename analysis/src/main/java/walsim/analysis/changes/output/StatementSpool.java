package walsim.analysis.changes.output;

import java.util.ArrayList;
import java.util.List;
import walsim.analysis.changes.SpillStore;
import walsim.wal.ByteTextBuilder;
import walsim.wal.Bytes;

/** A sequence of tagged texts of any size, which can be read in either direction. */
final class StatementSpool implements AutoCloseable {
  /** The length and the tag, which are stored before and after each text. */
  private static final int FRAME_SIZE = 2 * Integer.BYTES;

  private final SpillStore store;
  private final List<SpillStore.Block> blocks = new ArrayList<>();
  private final byte[] frame = new byte[FRAME_SIZE];
  private long size;

  interface Visitor {
    void visitText(int tag, ByteTextBuilder text);
  }

  StatementSpool(SpillStore store) {
    this.store = store;
  }

  void appendText(int tag, ByteTextBuilder text) {
    Bytes.putInt32(frame, 0, text.length());
    Bytes.putInt32(frame, Integer.BYTES, tag);
    writeBytes(frame, FRAME_SIZE);
    writeBytes(text.array(), text.length());
    writeBytes(frame, FRAME_SIZE);
  }

  void forEachText(boolean inReverse, Visitor visitor) {
    var text = new ByteTextBuilder();
    for (long visitedSize = 0; visitedSize < size; visitedSize += text.length() + 2 * FRAME_SIZE) {
      long framePosition = inReverse ? size - visitedSize - FRAME_SIZE : visitedSize;
      readBytes(framePosition, frame, FRAME_SIZE);
      int length = Bytes.getInt32(frame, 0);
      text.truncate(0);
      text.extendLength(length);
      readBytes(framePosition + (inReverse ? -length : FRAME_SIZE), text.array(), length);
      visitor.visitText(Bytes.getInt32(frame, Integer.BYTES), text);
    }
  }

  private void writeBytes(byte[] source, int length) {
    for (int copied = 0; copied < length; ) {
      int offset = (int) (size % SpillStore.BLOCK_SIZE);
      if (offset == 0) {
        blocks.add(store.allocateBlock());
      }
      int count = Math.min(length - copied, SpillStore.BLOCK_SIZE - offset);
      System.arraycopy(source, copied, store.getBytes(blocks.getLast()), offset, count);
      copied += count;
      size += count;
    }
  }

  private void readBytes(long position, byte[] destination, int length) {
    for (int copied = 0; copied < length; ) {
      SpillStore.Block block = blocks.get((int) ((position + copied) / SpillStore.BLOCK_SIZE));
      int offset = (int) ((position + copied) % SpillStore.BLOCK_SIZE);
      int count = Math.min(length - copied, SpillStore.BLOCK_SIZE - offset);
      System.arraycopy(store.getBytes(block), offset, destination, copied, count);
      copied += count;
    }
  }

  @Override
  public void close() {
    store.close();
  }
}

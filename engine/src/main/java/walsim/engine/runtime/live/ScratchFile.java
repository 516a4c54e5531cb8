package walsim.engine.runtime.live;

import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.BitSet;
import walsim.wal.FileIo;
import walsim.wal.WalLayout;

/**
 * Slots of equal size in a temporary file. The file is unlinked as it is opened, so nothing remains
 * however the process ends. Not thread-safe.
 */
public final class ScratchFile implements AutoCloseable {
  private final Path directory = Path.of(System.getProperty("java.io.tmpdir"));
  private final FileChannel channel = FileIo.openTemporaryFile("walsim-pages");
  private final BitSet usedSlots = new BitSet();
  private final int slotSize;

  /** No slot below this one is free. */
  private int firstFreeSlot;

  /** Creates a file whose slots have one page each. */
  ScratchFile() {
    this(WalLayout.PAGE_SIZE);
  }

  public ScratchFile(int slotSize) {
    this.slotSize = slotSize;
  }

  public int allocateSlot() {
    int slot = usedSlots.nextClearBit(firstFreeSlot);
    usedSlots.set(slot);
    firstFreeSlot = slot + 1;
    return slot;
  }

  public void freeSlot(int slot) {
    usedSlots.clear(slot);
    firstFreeSlot = Math.min(firstFreeSlot, slot);
  }

  public void read(int slot, ByteBuffer destination) {
    FileIo.run(directory, () -> FileIo.read(channel, destination, (long) slot * slotSize));
  }

  public void write(int slot, ByteBuffer source) {
    FileIo.run(directory, () -> FileIo.write(channel, source, (long) slot * slotSize));
  }

  @Override
  public void close() {
    FileIo.run(directory, channel::close);
  }
}

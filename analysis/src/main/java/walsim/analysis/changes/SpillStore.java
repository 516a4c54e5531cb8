package walsim.analysis.changes;

import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.live.ScratchFile;

/**
 * Blocks of bytes that are written once. The newest stay in memory, and the others move to an
 * unlinked temporary file, which is created on demand. Not thread-safe.
 */
public final class SpillStore implements AutoCloseable {
  public static final int BLOCK_SIZE = 64 << 10;

  /** 16 MB. */
  public static final int DEFAULT_RESIDENT_BLOCKS = 256;

  private final int maxResidentBlocks;
  private final SequencedSet<Block> residentBlocks = new LinkedHashSet<>();
  private final byte[] readBuffer = new byte[BLOCK_SIZE];
  private @Nullable Block bufferedBlock;
  private @Nullable ScratchFile file;

  /** The array of the last freed block. Reuse saves the page faults of newly allocated memory. */
  private byte @Nullable [] spareBytes;

  /** The handle of {@link #BLOCK_SIZE} bytes. */
  public static final class Block {
    private byte @Nullable [] bytes;
    private int slot;

    private Block(byte[] bytes) {
      this.bytes = bytes;
    }
  }

  public SpillStore(int maxResidentBlocks) {
    this.maxResidentBlocks = maxResidentBlocks;
  }

  /** Adds a block. The caller may write to its bytes until the next call. */
  public Block allocateBlock() {
    if (residentBlocks.size() >= maxResidentBlocks) {
      Block oldest = residentBlocks.removeFirst();
      oldest.slot = getFile().allocateSlot();
      getFile().write(oldest.slot, ByteBuffer.wrap(getBytes(oldest)));
      oldest.bytes = null;
    }
    var block = new Block(spareBytes == null ? new byte[BLOCK_SIZE] : spareBytes);
    spareBytes = null;
    residentBlocks.add(block);
    return block;
  }

  /** Returns the contents of {@code block}, which are valid until the next call. */
  public byte[] getBytes(Block block) {
    if (block.bytes != null) {
      return block.bytes;
    }
    if (block != bufferedBlock) {
      getFile().read(block.slot, ByteBuffer.wrap(readBuffer));
      bufferedBlock = block;
    }
    return readBuffer;
  }

  void freeBlock(Block block) {
    if (residentBlocks.remove(block)) {
      spareBytes = block.bytes;
    } else {
      getFile().freeSlot(block.slot);
    }
  }

  private ScratchFile getFile() {
    if (file == null) {
      file = new ScratchFile(BLOCK_SIZE);
    }
    return file;
  }

  @Override
  public void close() {
    if (file != null) {
      file.close();
    }
  }
}

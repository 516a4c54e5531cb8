package walsim.engine.buffer;

import java.util.BitSet;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A set of non-negative block numbers, which needs no memory for long ranges without a member. */
final class BlockSet {
  private static final int CHUNK_BITS = 16;
  private static final int CHUNK_SIZE = 1 << CHUNK_BITS;

  private final NavigableMap<Integer, BitSet> chunks = new TreeMap<>();

  void add(int block) {
    chunks.computeIfAbsent(block >>> CHUNK_BITS, _ -> new BitSet()).set(block & (CHUNK_SIZE - 1));
  }

  boolean contains(int block) {
    BitSet chunk = chunks.get(block >>> CHUNK_BITS);
    return chunk != null && chunk.get(block & (CHUNK_SIZE - 1));
  }

  /** Removes {@code firstBlock} and all higher blocks. */
  void removeFrom(int firstBlock) {
    chunks.tailMap(firstBlock >>> CHUNK_BITS, false).clear();
    BitSet chunk = chunks.get(firstBlock >>> CHUNK_BITS);
    if (chunk != null) {
      chunk.clear(firstBlock & (CHUNK_SIZE - 1), CHUNK_SIZE);
    }
  }
}

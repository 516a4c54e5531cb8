package walsim.engine.runtime.live;

import java.util.Arrays;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntConsumer;

/**
 * The scratch slot of each written page of one file. Consecutive pages share an array, since a map
 * entry for each page would need over ten times the memory.
 */
final class PageSlots {
  static final int NONE = -1;

  private static final int CHUNK_SIZE = 128;

  private final NavigableMap<Integer, int[]> chunks = new TreeMap<>();

  /** Returns the slot of {@code page}, or {@link #NONE}. */
  int getSlot(int page) {
    int[] chunk = chunks.get(page / CHUNK_SIZE);
    return chunk == null ? NONE : chunk[page % CHUNK_SIZE];
  }

  void setSlot(int page, int slot) {
    chunks.computeIfAbsent(page / CHUNK_SIZE, _ -> createChunk())[page % CHUNK_SIZE] = slot;
  }

  private static int[] createChunk() {
    int[] chunk = new int[CHUNK_SIZE];
    Arrays.fill(chunk, NONE);
    return chunk;
  }

  /** Removes {@code firstPage} and all later pages, and passes their slots to {@code consumer}. */
  void removeFrom(int firstPage, IntConsumer consumer) {
    chunks
        .tailMap(firstPage / CHUNK_SIZE, true)
        .forEach((number, chunk) -> {
          for (int i = Math.max(0, firstPage - number * CHUNK_SIZE); i < CHUNK_SIZE; i++) {
            if (chunk[i] != NONE) {
              consumer.accept(chunk[i]);
              chunk[i] = NONE;
            }
          }
        });
    chunks.tailMap(Math.ceilDiv(firstPage, CHUNK_SIZE), true).clear();
  }
}

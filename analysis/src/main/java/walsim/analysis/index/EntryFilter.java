package walsim.analysis.index;

import walsim.engine.page.Tid;

/**
 * A Bloom filter of an index's entries. An entry sets bits of one word: some for its heap TID, and
 * some for its key, so that a row whose key is not at hand can be looked up by its TID alone.
 */
final class EntryFilter {
  /** With more entries for each word, the filter would overlook over 3% of the missing ones. */
  private static final int MAX_ENTRIES_PER_WORD = 8;

  private static final int TID_BIT_COUNT = 2;
  private static final int KEY_BIT_COUNT = 3;
  private static final int BIT_NUMBER_WIDTH = 6;

  /** The TIDs of a heap page map to consecutive words, so that a heap scan has few cache misses. */
  private final long[] words;

  private long entryCount;

  EntryFilter(int wordCount) {
    words = new long[wordCount];
  }

  void add(long tid, int keyHash) {
    words[getWordIndex(tid)] |= getTidBits(tid) | getKeyBits(tid, keyHash);
    entryCount++;
  }

  boolean mayContain(long tid) {
    return (getTidBits(tid) & ~words[getWordIndex(tid)]) == 0;
  }

  boolean mayContain(long tid, int keyHash) {
    return ((getTidBits(tid) | getKeyBits(tid, keyHash)) & ~words[getWordIndex(tid)]) == 0;
  }

  boolean isOverloaded() {
    return entryCount > (long) MAX_ENTRIES_PER_WORD * words.length;
  }

  private int getWordIndex(long tid) {
    int pageHash = (int) mix(Tid.block(tid)) >>> 2;
    return (pageHash + Tid.offset(tid)) % words.length;
  }

  private static long getTidBits(long tid) {
    return selectBits(mix(tid), TID_BIT_COUNT);
  }

  private static long getKeyBits(long tid, int keyHash) {
    return selectBits(mix(tid + mix(keyHash + 1L)), KEY_BIT_COUNT);
  }

  private static long selectBits(long hash, int count) {
    long bits = 0;
    for (int i = 0; i < count; i++) {
      bits |= 1L << (hash >>> (i * BIT_NUMBER_WIDTH));
    }
    return bits;
  }

  /** A multiplicative hash whose every output bit depends on every input bit. */
  private static long mix(long value) {
    long hash = (value ^ (value >>> 32)) * 0x9E3779B97F4A7C15L;
    hash = (hash ^ (hash >>> 29)) * 0x9E3779B97F4A7C15L;
    return hash ^ (hash >>> 32);
  }
}

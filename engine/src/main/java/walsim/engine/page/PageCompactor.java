package walsim.engine.page;

/** Moves byte ranges within a page as if simultaneously. The destinations must not overlap. */
final class PageCompactor {
  private static final int MAX_MOVES = Page.SIZE / Page.POINTER_SIZE;
  private static final ThreadLocal<PageCompactor> THREAD_INSTANCE = new ThreadLocal<>();

  private final int[] sources = new int[MAX_MOVES];
  private final int[] destinations = new int[MAX_MOVES];
  private final int[] lengths = new int[MAX_MOVES];
  private final byte[] temporaryBuffer = new byte[Page.SIZE];
  private int moveCount;
  private int longestIndex;

  /** Returns the calling thread's instance, with no pending moves. */
  static PageCompactor getEmptyInstance() {
    PageCompactor compactor = THREAD_INSTANCE.get();
    if (compactor == null) {
      compactor = new PageCompactor();
      THREAD_INSTANCE.set(compactor);
    }
    compactor.moveCount = 0;
    compactor.longestIndex = 0;
    return compactor;
  }

  void addMove(int source, int destination, int length) {
    if (source != destination && length > 0) {
      sources[moveCount] = source;
      destinations[moveCount] = destination;
      lengths[moveCount] = length;
      longestIndex = length > lengths[longestIndex] ? moveCount : longestIndex;
      moveCount++;
    }
  }

  /** The longest range usually has most of the bytes, so only the others are copied to a buffer. */
  void applyTo(byte[] page) {
    for (int i = 0; i < moveCount; i++) {
      if (i != longestIndex) {
        System.arraycopy(page, sources[i], temporaryBuffer, destinations[i], lengths[i]);
      }
    }
    if (moveCount > 0) {
      System.arraycopy(
          page, sources[longestIndex], page, destinations[longestIndex], lengths[longestIndex]);
    }
    for (int i = 0; i < moveCount; i++) {
      if (i != longestIndex) {
        System.arraycopy(temporaryBuffer, destinations[i], page, destinations[i], lengths[i]);
      }
    }
  }
}

package walsim.engine.scan;

import walsim.engine.page.BtreePage;

/**
 * Detects that a traversal repeats itself, in constant memory (Brent's algorithm). It reports a
 * cycle at the latest when the traversal has three times the length of its distinct part.
 */
final class CycleDetector {
  private int savedBlock = BtreePage.NONE;
  private long visitCount;

  /** Records a visit of {@code block}, and returns whether that is known to be a repetition. */
  boolean isRepeated(int block) {
    if (block == savedBlock) {
      return true;
    }
    if (Long.bitCount(++visitCount) == 1) {
      savedBlock = block;
    }
    return false;
  }
}

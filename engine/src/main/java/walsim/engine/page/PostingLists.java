package walsim.engine.page;

import walsim.wal.MalformedWalException;

/** Edits of leaf entries that hold several heap TIDs for one key. */
final class PostingLists {
  private PostingLists() {}

  /**
   * Inserts the TID of {@code newEntry} at {@code position} of the posting list at {@code offset},
   * in place, and stores the list's last TID, which is displaced, in {@code newEntry}
   * (_bt_swap_posting).
   */
  static void swapTid(Page page, int offset, int position, byte[] newEntry) {
    IndexTuple list = IndexTuple.requireLeafEntry(page, offset);
    int count = list.tidCount();
    if (position < 1 || position >= count) {
      throw new MalformedWalException(
          "a posting list of " + count + " items cannot be split at " + position);
    }
    int at = list.getTidsPosition() + position * Tid.SIZE;
    long last = Tid.read(page.bytes(), list.getTidsPosition() + (count - 1) * Tid.SIZE);
    System.arraycopy(
        page.bytes(), at, page.bytes(), at + Tid.SIZE, (count - position - 1) * Tid.SIZE);
    System.arraycopy(newEntry, 0, page.bytes(), at, Tid.SIZE);
    Tid.write(newEntry, 0, last);
  }

  /** Merges adjacent entries with equal keys into one posting list, in the scratch tuple buffer. */
  static IndexTuple mergeEntries(Page page, int firstOffset, int entryCount) {
    int count = 0;
    for (int i = 0; i < entryCount; i++) {
      count += IndexTuple.requireLeafEntry(page, firstOffset + i).tidCount();
    }
    IndexTuple merged = IndexTuple.requireLeafEntry(page, firstOffset).copyWithTidCapacity(count);
    int to = merged.getTidsPosition();
    for (int i = 0; i < entryCount; i++) {
      IndexTuple entry = IndexTuple.of(page, firstOffset + i);
      int length = entry.tidCount() * Tid.SIZE;
      System.arraycopy(page.bytes(), entry.getTidsPosition(), merged.bytes(), to, length);
      to += length;
    }
    return merged;
  }

  /**
   * Copies {@code list} to the scratch tuple buffer without the TIDs at {@code positions}, which
   * are ascending.
   */
  static IndexTuple removeTids(IndexTuple list, int[] positions) {
    int previous = -1;
    for (int position : positions) {
      if (position <= previous || position >= list.tidCount()) {
        throw new MalformedWalException(
            "posting list position " + position + " is out of order or out of range");
      }
      previous = position;
    }
    IndexTuple remaining = list.copyWithTidCapacity(list.tidCount() - positions.length);
    int to = remaining.getTidsPosition();
    int from = 0;
    for (int i = 0; i <= positions.length; i++) {
      int end = i < positions.length ? positions[i] : list.tidCount();
      System.arraycopy(
          list.bytes(),
          list.getTidsPosition() + from * Tid.SIZE,
          remaining.bytes(),
          to,
          (end - from) * Tid.SIZE);
      to += (end - from) * Tid.SIZE;
      from = end + 1;
    }
    return remaining;
  }
}

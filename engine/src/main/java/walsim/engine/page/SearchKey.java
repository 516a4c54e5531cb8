package walsim.engine.page;

/** A position in the order of a B-tree: every tuple is either before it, or at or after it. */
public interface SearchKey {
  /** Whether {@code tuple}, a leaf entry or a pivot that has a key, is before this position. */
  boolean sortsAfter(IndexTuple tuple);

  /** The two ends of any index. They need no comparison of keys. */
  enum Endpoint implements SearchKey {
    FIRST,
    LAST;

    @Override
    public boolean sortsAfter(IndexTuple tuple) {
      return this == LAST;
    }
  }

  /** The position of an entry in an index on one bigint. */
  record Bigint(long key, long heapTid) implements SearchKey {
    @Override
    public boolean sortsAfter(IndexTuple tuple) {
      return tuple.compareTo(key, heapTid) > 0;
    }
  }
}

package walsim.engine.scan;

import walsim.engine.page.SearchKey;
import walsim.engine.page.Tid;

/** The entries between two positions, in the index's own order whatever the scan's direction. */
public record IndexRange(SearchKey start, SearchKey end) {
  /** Every entry of an index of any key type. */
  public static final IndexRange ALL =
      new IndexRange(SearchKey.Endpoint.FIRST, SearchKey.Endpoint.LAST);

  /** The range of an index on one bigint. */
  public static IndexRange of(KeyRange keys) {
    return new IndexRange(
        new SearchKey.Bigint(keys.low(), Tid.MIN), new SearchKey.Bigint(keys.high(), Tid.MAX));
  }
}

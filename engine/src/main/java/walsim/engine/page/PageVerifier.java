package walsim.engine.page;

import java.util.Optional;

/** Decides whether a page that was read from a file may be used (PageIsVerified). */
public final class PageVerifier {
  private static final int ALL_FLAGS = 0xFFFF;
  private static final int VALID_FLAGS = Page.HAS_FREE_POINTERS | Page.FULL | Page.ALL_VISIBLE;

  private PageVerifier() {}

  /** Describes the defect of the page at {@code block} of its fork; empty if the page is valid. */
  public static Optional<String> findDefect(Page page, int block, boolean hasChecksums) {
    if (page.isNew()) {
      return page.isAllZeros()
          ? Optional.empty()
          : Optional.of("the page header is uninitialized, but the page is not all zeros");
    }
    if (hasChecksums) {
      int calculated = PageChecksum.calculate(page, block);
      if (calculated != page.getChecksum()) {
        return Optional.of(
            "the calculated checksum is "
                + calculated
                + ", but the page stores "
                + page.getChecksum());
      }
    }
    boolean validHeader =
        !page.hasFlag(ALL_FLAGS & ~VALID_FLAGS)
            && page.lower() <= page.upper()
            && page.upper() <= page.special()
            && page.special() <= Page.SIZE
            && page.special() % Long.BYTES == 0;
    return validHeader ? Optional.empty() : Optional.of("the page header is invalid");
  }
}

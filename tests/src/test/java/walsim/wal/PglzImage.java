package walsim.wal;

/** Lets the fuzzer reach a class that is private to its package. */
public final class PglzImage {
  private PglzImage() {}

  public static void expand(byte[] compressed) {
    try {
      Pglz.decompress(
          new ByteReader(compressed), new byte[WalLayout.PAGE_SIZE], WalLayout.PAGE_SIZE);
    } catch (MalformedWalException e) {
      throw new InputException("the image: " + e.getMessage(), e);
    }
  }
}

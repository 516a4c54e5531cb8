package walsim.engine.page;

import java.util.Arrays;

/** A thread-local page buffer and tuple buffer, so that rebuilding either allocates nothing. */
final class ScratchBuffers extends ThreadLocal<byte[]> {
  private static final ScratchBuffers PAGES = new ScratchBuffers();
  private static final ScratchBuffers TUPLES = new ScratchBuffers();

  private ScratchBuffers() {}

  /** Copies {@code page} to the page buffer, which is valid until the next call. */
  static byte[] copyPage(byte[] page) {
    byte[] buffer = PAGES.get();
    System.arraycopy(page, 0, buffer, 0, Page.SIZE);
    return buffer;
  }

  /**
   * Returns the tuple buffer with its first {@code size} bytes zeroed; valid until the next call.
   */
  static byte[] getZeroedTuple(int size) {
    byte[] buffer = TUPLES.get();
    Arrays.fill(buffer, 0, size, (byte) 0);
    return buffer;
  }

  @Override
  protected byte[] initialValue() {
    return new byte[Page.SIZE];
  }
}

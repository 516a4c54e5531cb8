package walsim.engine.page;

/** A line pointer in an {@code int}: 15 bits of position, 2 of state and 15 of length. */
public final class LinePointer {
  private static final int FIELD_MASK = 0x7FFF;
  private static final int STATE_MASK = 3 << 15;
  private static final int NORMAL = 1 << 15;
  private static final int REDIRECT = 2 << 15;
  private static final int LENGTH_SHIFT = 17;

  public static final int UNUSED = 0;

  /** Dead, with no storage. */
  public static final int DEAD = 3 << 15;

  private LinePointer() {}

  static int ofNormal(int position, int length) {
    return length << LENGTH_SHIFT | NORMAL | position;
  }

  static int ofRedirect(int offset) {
    return REDIRECT | offset;
  }

  static int withPosition(int pointer, int position) {
    return (pointer & ~FIELD_MASK) | position;
  }

  static int withLength(int pointer, int length) {
    return length << LENGTH_SHIFT | (pointer & (STATE_MASK | FIELD_MASK));
  }

  static int withoutState(int pointer) {
    return pointer & ~STATE_MASK;
  }

  /** The byte position of the item; for a redirect, the target offset. */
  public static int getPosition(int pointer) {
    return pointer & FIELD_MASK;
  }

  public static int getLength(int pointer) {
    return pointer >>> LENGTH_SHIFT;
  }

  public static boolean isNormal(int pointer) {
    return (pointer & STATE_MASK) == NORMAL;
  }

  /** Whether an index page's line pointer has an item, which may be marked as killed. */
  public static boolean hasStorage(int pointer) {
    return (pointer & NORMAL) != 0 && getLength(pointer) > 0;
  }

  public static boolean isRedirect(int pointer) {
    return (pointer & STATE_MASK) == REDIRECT;
  }
}

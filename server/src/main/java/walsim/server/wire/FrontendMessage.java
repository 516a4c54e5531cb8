package walsim.server.wire;

import org.jspecify.annotations.Nullable;

/** The types of the messages that a client sends after its startup packet. */
enum FrontendMessage {
  QUERY('Q', true),
  PARSE('P', true),
  BIND('B', true),
  DESCRIBE('D', false),
  EXECUTE('E', false),
  CLOSE('C', false),
  FLUSH('H', false),
  SYNC('S', false),
  FUNCTION_CALL('F', true),
  COPY_DATA('d', true),
  COPY_DONE('c', false),
  COPY_FAIL('f', false),
  SASL_RESPONSE('p', false),
  TERMINATE('X', false);

  /** The size limit of a startup packet, and of a message that has no SQL or values. */
  static final int MAX_SMALL_SIZE = 10_000;

  static final int MAX_LARGE_SIZE = 16 << 20;

  private static final @Nullable FrontendMessage[] BY_CODE = new FrontendMessage[256];

  static {
    for (FrontendMessage type : values()) {
      BY_CODE[type.code] = type;
    }
  }

  private final char code;
  private final boolean isLarge;

  FrontendMessage(char code, boolean isLarge) {
    this.code = code;
    this.isLarge = isLarge;
  }

  /** {@code code} is from 0 to 255. */
  static @Nullable FrontendMessage findByCode(int code) {
    return BY_CODE[code];
  }

  int code() {
    return code;
  }

  int getMaxSize() {
    return isLarge ? MAX_LARGE_SIZE : MAX_SMALL_SIZE;
  }
}

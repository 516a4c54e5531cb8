package walsim.server.wire;

import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/**
 * The formats of the parameters or the result columns in a Bind message: none for text, one for all
 * values, or one for each.
 */
final class FormatCodes {
  static final FormatCodes TEXT = new FormatCodes(new boolean[0]);

  private final boolean[] binaryFlags;

  private FormatCodes(boolean[] binaryFlags) {
    this.binaryFlags = binaryFlags;
  }

  static FormatCodes read(MessageReader in) {
    boolean[] binaryFlags = new boolean[in.readUint16()];
    for (int index = 0; index < binaryFlags.length; index++) {
      int code = in.readUint16();
      if (code > 1) {
        throw new SqlException(
            SqlState.INVALID_PARAMETER_VALUE, "unsupported format code: " + (short) code);
      }
      binaryFlags[index] = code == 1;
    }
    return new FormatCodes(binaryFlags);
  }

  boolean hasBinary() {
    for (boolean isBinary : binaryFlags) {
      if (isBinary) {
        return true;
      }
    }
    return false;
  }

  int getCount() {
    return binaryFlags.length;
  }

  boolean appliesTo(int valueCount) {
    return binaryFlags.length <= 1 || binaryFlags.length == valueCount;
  }

  boolean isBinary(int index) {
    return binaryFlags.length > 0 && binaryFlags[binaryFlags.length == 1 ? 0 : index];
  }
}

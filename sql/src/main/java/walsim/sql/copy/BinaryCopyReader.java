package walsim.sql.copy;

import static walsim.sql.copy.CopyInput.createFormatError;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.BinaryFormat;
import walsim.engine.type.DataType;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;

/** The binary format of COPY FROM. */
final class BinaryCopyReader implements CopyReader {
  static final byte[] SIGNATURE = {'P', 'G', 'C', 'O', 'P', 'Y', '\n', (byte) 0xFF, '\r', '\n', 0};

  /** The field count of the trailer, and the length of NULL. */
  static final int ABSENT = -1;

  private final CopyInput input;
  private long rowNumber;

  BinaryCopyReader(CopyInput input) {
    this.input = input;
  }

  @Override
  public @Nullable List<@Nullable Datum> readFields() {
    if (rowNumber++ == 0) {
      readHeader();
    }
    if (input.peekByte() == CopyInput.END) {
      return null;
    }
    int fieldCount = (short) readInteger(Short.BYTES);
    if (fieldCount == ABSENT && input.peekByte() == CopyInput.END) {
      return null;
    }
    if (fieldCount < 0) {
      throw createFormatError(
          fieldCount == ABSENT
              ? "received copy data after EOF marker"
              : "row field count is " + fieldCount);
    }
    var fields = new ArrayList<@Nullable Datum>();
    long rowSize = 0;
    while (fields.size() < fieldCount) {
      int length = readInteger(Integer.BYTES);
      rowSize += Math.max(length, 0);
      CopyInput.checkRowSize(rowSize);
      fields.add(length == ABSENT ? null : Datum.of(readBytes(length)));
    }
    return fields;
  }

  private void readHeader() {
    for (byte expected : SIGNATURE) {
      if (input.readByte() != Byte.toUnsignedInt(expected)) {
        throw createFormatError("COPY file signature not recognized");
      }
    }
    if (readInteger(Integer.BYTES) >>> Short.SIZE != 0) {
      throw createFormatError("unrecognized critical flags in COPY file header");
    }
    int extensionLength = readInteger(Integer.BYTES);
    CopyInput.checkRowSize(extensionLength);
    readBytes(extensionLength);
  }

  private int readInteger(int size) {
    int value = 0;
    for (byte next : readBytes(size)) {
      value = value << Byte.SIZE | Byte.toUnsignedInt(next);
    }
    return value;
  }

  private byte[] readBytes(int count) {
    if (count < 0) {
      throw createFormatError("invalid field size");
    }
    byte[] bytes = new byte[count];
    for (int i = 0; i < count; i++) {
      int next = input.readByte();
      if (next == CopyInput.END) {
        throw createFormatError("unexpected EOF in COPY data");
      }
      bytes[i] = (byte) next;
    }
    return bytes;
  }

  @Override
  public long getLineNumber() {
    return rowNumber;
  }

  @Override
  public Datum parseField(Datum field, DataType type, TextFormat format) {
    return BinaryFormat.receive(type, field, format);
  }
}

package walsim.engine.type;

import static walsim.engine.type.BinaryFormat.appendInteger;

import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.wal.ByteTextBuilder;

/** The send functions of {@link BinaryFormat}. */
final class BinarySender {
  private BinarySender() {}

  static void sendValue(DataType type, Datum value, TextFormat format, ByteTextBuilder out) {
    switch (BinaryKind.of(type)) {
      case FIXED_FIELDS -> sendFields(type, value, out);
      case BYTES -> sendBytes(value, out);
      case TEXT -> sendText(type, value, format, out);
      case JSONB -> sendText(type, value, format, out.appendByte(BinaryKind.JSONB_VERSION));
      case NUMERIC -> new StoredNumeric(value).appendBinary(out);
      case NETWORK -> {
        Datum address = value.sliceFrom(2);
        sendBytes(value.slice(0, 2), out);
        out.appendByte(((NetworkType) type).isCidr ? 1 : 0).appendByte(address.length());
        sendBytes(address, out);
      }
      case BIT_STRING -> {
        appendInteger(value.getInt32(0), Integer.BYTES, out);
        sendBytes(value.sliceFrom(Integer.BYTES), out);
      }
      case ARRAY -> sendArray(((DerivedType) type).component, value, format, out);
      case UNSUPPORTED -> throw BinaryFormat.createUnsupportedError("output", type);
    }
  }

  private static void sendFields(DataType type, Datum value, ByteTextBuilder out) {
    int index = 0;
    while (index < type.layout().length()) {
      int size = BinaryKind.getFieldSize(type, index);
      appendInteger(value.slice(index, size).toLong(), size, out);
      index += size;
    }
  }

  private static void sendBytes(Datum value, ByteTextBuilder out) {
    out.appendBytes(value.bytes(), value.offset(), value.length());
  }

  private static void sendText(DataType type, Datum value, TextFormat format, ByteTextBuilder out) {
    if (!type.appendText(value, format, out)) {
      throw new SqlException(
          SqlState.UNTRANSLATABLE_CHARACTER,
          "a value of type " + type.name() + " has no equivalent in encoding \"UTF8\"");
    }
  }

  private static void sendArray(
      DataType elementType, Datum value, TextFormat format, ByteTextBuilder out) {
    var elements = ArrayValue.readElements(value, elementType.layout());
    var array = new ArrayValue(value, elementType.layout());
    appendInteger(array.dimensionCount(), Integer.BYTES, out);
    appendInteger(elements.contains(null) ? 1 : 0, Integer.BYTES, out);
    appendInteger(elementType.oid(), Integer.BYTES, out);
    for (int dimension = 0; dimension < array.dimensionCount(); dimension++) {
      appendInteger(array.getLength(dimension), Integer.BYTES, out);
      appendInteger(array.getLowerBound(dimension), Integer.BYTES, out);
    }
    for (Datum element : elements) {
      if (element == null) {
        appendInteger(-1, Integer.BYTES, out);
      } else {
        int lengthIndex = BinaryFormat.beginLength(out);
        BinaryFormat.send(elementType, element, format, out);
        BinaryFormat.endLength(lengthIndex, 0, out);
      }
    }
  }
}

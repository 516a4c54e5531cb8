package walsim.engine.type;

import static walsim.engine.type.BinaryFormat.createFormatError;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.wal.ByteTextBuilder;
import walsim.wal.ByteWriter;

/**
 * The receive functions of {@link BinaryFormat}. Each consumes its value from the buffer, and
 * throws {@link BufferUnderflowException} if that is too short.
 */
final class BinaryReceiver {
  private BinaryReceiver() {}

  static Datum receiveValue(DataType type, ByteBuffer input, TextFormat format) {
    return switch (BinaryKind.of(type)) {
      case FIXED_FIELDS -> requireValidFields(type, receiveFields(type, input));
      case BYTES ->
          readBytes(input, type instanceof ByteaType ? input.remaining() : type.layout().length())
              .copy();
      case TEXT -> receiveText(type, input, format);
      case JSONB -> {
        int version = input.get();
        if (version != BinaryKind.JSONB_VERSION) {
          throw createFormatError("unsupported jsonb version number " + version);
        }
        yield receiveText(type, input, format);
      }
      case NUMERIC -> StoredNumeric.parseBinary(input);
      case NETWORK -> receiveNetwork(type, input, format);
      case BIT_STRING -> receiveBits(input);
      case ARRAY -> {
        Datum array = receiveArray(((DerivedType) type).component, input, format);
        yield type instanceof VectorType ? reparseText(type, array, format) : array;
      }
      case UNSUPPORTED -> throw BinaryFormat.createUnsupportedError("input", type);
    };
  }

  /** Returns a view of the next {@code count} bytes. */
  private static Datum readBytes(ByteBuffer input, int count) {
    if (count < 0 || count > input.remaining()) {
      throw new BufferUnderflowException();
    }
    var bytes = new Datum(input.array(), input.arrayOffset() + input.position(), count);
    input.position(input.position() + count);
    return bytes;
  }

  private static Datum receiveFields(DataType type, ByteBuffer input) {
    byte[] bytes = new byte[type.layout().length()];
    int start = 0;
    while (start < bytes.length) {
      int end = start + BinaryKind.getFieldSize(type, start);
      for (int index = end - 1; index >= start; index--) {
        bytes[index] = input.get();
      }
      start = end;
    }
    return Datum.of(bytes);
  }

  private static Datum requireValidFields(DataType type, Datum value) {
    if (type instanceof TimestampType) {
      if (!DateTimes.isInfiniteTimestamp(value.toLong())
          && !DateTimes.isValidTimestamp(value.toLong())) {
        throw DateTimes.createOverflowError("timestamp out of range");
      }
    } else if (type instanceof DateType) {
      if (!DateTimes.isInfiniteDate(value.getInt32(0)) && !DateTimes.isValidDate(value.toLong())) {
        throw DateTimes.createOverflowError("date out of range");
      }
    } else if (type instanceof TimeType) {
      requireValidTime(value);
    }
    return type instanceof BooleanType ? Datum.ofBoolean(value.toBoolean()) : value;
  }

  private static void requireValidTime(Datum value) {
    if (value.getInt64(0) < 0 || value.getInt64(0) > DateTimes.MICROS_PER_DAY) {
      throw DateTimes.createOverflowError("time out of range");
    }
    long maxOffsetSeconds = 16 * 60 * 60 - 1;
    if (value.length() > Long.BYTES
        && Math.abs((long) value.getInt32(Long.BYTES)) > maxOffsetSeconds) {
      throw new SqlException(
          SqlState.INVALID_TIME_ZONE_DISPLACEMENT_VALUE, "time zone displacement out of range");
    }
  }

  private static Datum receiveText(DataType type, ByteBuffer input, TextFormat format) {
    return type.parseText(ClientText.decodeText(readBytes(input, input.remaining())), format);
  }

  private static Datum receiveNetwork(DataType type, ByteBuffer input, TextFormat format) {
    var stored = new ByteWriter();
    readBytes(input, 2).writeTo(stored);
    // The flag that distinguishes cidr from inet is ignored, as in PostgreSQL.
    readBytes(input, 1);
    readBytes(input, input.get()).writeTo(stored);
    return reparseText(type, Datum.of(stored.toArray()), format);
  }

  /** Applies the checks of the type's output and input functions to unchecked stored bytes. */
  private static Datum reparseText(DataType type, Datum unchecked, TextFormat format) {
    var text = new ByteTextBuilder();
    try {
      type.appendText(unchecked, format, text);
    } catch (CorruptDataException _) {
      throw createFormatError("invalid external \"" + type.name() + "\" value");
    }
    return type.parseText(text.toString(), format);
  }

  private static Datum receiveBits(ByteBuffer input) {
    int bitCount = input.getInt();
    if (bitCount < 0) {
      throw createFormatError("invalid length in external bit string");
    }
    byte[] bits = readBytes(input, Math.ceilDiv(bitCount, Byte.SIZE)).toArray();
    if (bits.length > 0) {
      bits[bits.length - 1] &= (byte) (-1 << Math.floorMod(-bitCount, Byte.SIZE));
    }
    return Datum.of(new ByteWriter().writeInt32(bitCount).writeBytes(bits).toArray());
  }

  private static Datum receiveArray(DataType elementType, ByteBuffer input, TextFormat format) {
    int dimensionCount = input.getInt();
    if (dimensionCount < 0 || dimensionCount > ArrayValue.MAX_DIMENSIONS) {
      throw createFormatError("invalid number of dimensions: " + dimensionCount);
    }
    if ((input.getInt() & ~1) != 0) {
      throw createFormatError("invalid array flags");
    }
    requireElementType(input.getInt(), elementType);
    int[] lengths = new int[dimensionCount];
    int[] lowerBounds = new int[dimensionCount];
    long elementCount = Math.min(dimensionCount, 1);
    for (int dimension = 0; dimension < dimensionCount; dimension++) {
      lengths[dimension] = input.getInt();
      lowerBounds[dimension] = input.getInt();
      elementCount *= lengths[dimension];
      if (lengths[dimension] < 0
          || elementCount > Integer.MAX_VALUE
          || (long) lowerBounds[dimension] + lengths[dimension] > Integer.MAX_VALUE) {
        throw new SqlException(
            SqlState.PROGRAM_LIMIT_EXCEEDED, "array size exceeds the maximum allowed");
      }
    }
    var elements = new ArrayList<@Nullable Datum>();
    while (elements.size() < elementCount) {
      int length = input.getInt();
      elements.add(
          length == -1
              ? null
              : BinaryFormat.receive(elementType, readBytes(input, length), format));
    }
    return elements.isEmpty()
        ? ArrayValue.encodeArray(elementType, new int[0], new int[0], elements)
        : ArrayValue.encodeArray(elementType, lengths, lowerBounds, elements);
  }

  private static void requireElementType(int oid, DataType expected) {
    DataType actual = DataTypes.findBuiltIn(oid);
    if (oid != expected.oid() && actual != null) {
      throw new SqlException(
          SqlState.DATATYPE_MISMATCH,
          "binary data has array element type %d (%s) instead of expected %d (%s)"
              .formatted(oid, actual, expected.oid(), expected));
    }
  }
}

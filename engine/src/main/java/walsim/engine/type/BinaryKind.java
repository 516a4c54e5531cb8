package walsim.engine.type;

/** How a type's binary form relates to its stored bytes. */
enum BinaryKind {
  /** The stored fields in network byte order: see {@link #getFieldSize}. */
  FIXED_FIELDS,
  /** The stored bytes. */
  BYTES,
  /** The text form. */
  TEXT,
  /** A version byte, and then the text form. */
  JSONB,
  NUMERIC,
  NETWORK,
  BIT_STRING,
  ARRAY,
  UNSUPPORTED;

  static final int JSONB_VERSION = 1;

  /** {@code type} is not a domain. */
  static BinaryKind of(DataType type) {
    if (type instanceof IntegerType
        || type instanceof BooleanType
        || type instanceof FloatType
        || type instanceof TimestampType
        || type instanceof DateType
        || type instanceof TimeType
        || type instanceof IntervalType
        || type instanceof UnsignedType
        || type instanceof CharType
        || type instanceof TidType
        || type instanceof GeometricType) {
      return FIXED_FIELDS;
    }
    return switch (type) {
      case StringType _, EnumType _, JsonType _, XmlType _ -> TEXT;
      case ByteaType _, UuidType _, MacAddressType _ -> BYTES;
      case NumericType _ -> NUMERIC;
      case JsonbType _ -> JSONB;
      case NetworkType _ -> NETWORK;
      case BitStringType _ -> BIT_STRING;
      case ArrayType _, VectorType _ -> ARRAY;
      default -> UNSUPPORTED;
    };
  }

  /** Returns the size of the field at {@code index} in a value of a {@link #FIXED_FIELDS} type. */
  static int getFieldSize(DataType type, int index) {
    if (type instanceof TidType) {
      return Short.BYTES;
    }
    if (index > 0 && !(type instanceof GeometricType)) {
      // The zone of a timetz, or the days or months of an interval.
      return Integer.BYTES;
    }
    return Math.min(type.layout().length(), Long.BYTES);
  }
}

package walsim.engine.type;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The built-in types, which have the same OIDs in every version, and factories for the others. */
public final class DataTypes {
  private static final Map<Integer, DataType> BY_OID = new HashMap<>();
  private static final Map<String, DataType> BY_NAME = new HashMap<>();
  private static final Map<DataType, DataType> ARRAYS = new HashMap<>();
  private static final TypeLayout VARIABLE = TypeLayout.INT_ALIGNED_VARLENA;

  public static final DataType BOOL = register("bool", 1000, new BooleanType(16));
  public static final DataType INT2 = register("int2", 1005, new IntegerType(21, "smallint", 2));
  public static final DataType INT4 = register("int4", 1007, new IntegerType(23, "integer", 4));
  public static final DataType INT8 = register("int8", 1016, new IntegerType(20, "bigint", 8));
  public static final DataType TEXT =
      register("text", 1009, new StringType(25, "text", VARIABLE, StringType.Kind.TEXT));
  public static final DataType VARCHAR =
      register(
          "varchar",
          1015,
          new StringType(1043, "character varying", VARIABLE, StringType.Kind.TEXT));
  public static final DataType BPCHAR =
      register(
          "bpchar",
          1014,
          new StringType(1042, "character", VARIABLE, StringType.Kind.BLANK_PADDED));
  public static final DataType NAME =
      register(
          "name", 1003, new StringType(19, "name", new TypeLayout(64, 1), StringType.Kind.NAME));
  public static final DataType CSTRING =
      register(
          "cstring",
          1263,
          new StringType(
              2275, "cstring", new TypeLayout(TypeLayout.CSTRING, 1), StringType.Kind.NAME));
  public static final DataType CHAR = register("char", 1002, new CharType(18));
  public static final DataType OID = register(1028, new UnsignedType(26, "oid", 4, true));
  public static final DataType XID = register(1011, new UnsignedType(28, "xid", 4, false));
  public static final DataType TID = register(1010, new TidType(27));
  public static final DataType FLOAT4 = register("float4", 1021, new FloatType(700, "real", 4));
  public static final DataType FLOAT8 =
      register("float8", 1022, new FloatType(701, "double precision", 8));
  public static final DataType NUMERIC = register(1231, new NumericType(1700));
  public static final DataType BYTEA = register(1001, new ByteaType(17));
  public static final DataType DATE = register(1182, new DateType(1082));
  public static final DataType TIME = register("time", 1183, new TimeType(1083, false));
  public static final DataType TIMESTAMP =
      register("timestamp", 1115, new TimestampType(1114, false));
  public static final DataType TIMESTAMPTZ =
      register("timestamptz", 1185, new TimestampType(1184, true));
  public static final DataType INTERVAL = register(1187, new IntervalType(1186));
  public static final DataType UUID = register(2951, new UuidType(2950));
  public static final DataType JSON = register(199, new JsonType(114));
  public static final DataType JSONB = register(3807, new JsonbType(3802));

  static {
    register("timetz", 1270, new TimeType(1266, true));
    register(1006, new VectorType(22, "int2vector", INT2));
    register(1013, new VectorType(30, "oidvector", OID));
    register(1012, new UnsignedType(29, "cid", 4, false));
    register(271, new UnsignedType(5069, "xid8", 8, true));
    register(6442, new UnsignedType(6437, "oid8", 8, true));
    register(3221, new LsnType(3220));
    register(143, new XmlType(142));
    register(1041, new NetworkType(869, false));
    register(651, new NetworkType(650, true));
    register(1040, new MacAddressType(829, "macaddr", 6));
    register(775, new MacAddressType(774, "macaddr8", 8));
    register(1561, new BitStringType(1560, "bit"));
    register("varbit", 1563, new BitStringType(1562, "bit varying"));
    register(3643, new TextSearchVectorType(3614));
    register(3645, new TextSearchQueryType(3615));
    register(2949, new SnapshotType(2970, "txid_snapshot"));
    register(5039, new SnapshotType(5038, "pg_snapshot"));
    register(2201, new StringType(1790, "refcursor", VARIABLE, StringType.Kind.TEXT));
    register(0, new StringType(194, "pg_node_tree", VARIABLE, StringType.Kind.TEXT));

    register(1017, new GeometricType(600, "point", 2, GeometricType.POINT));
    register(1018, new GeometricType(601, "lseg", 4, "[(#,#),(#,#)]"));
    register(1020, new GeometricType(603, "box", 4, "(#,#),(#,#)"));
    register(629, new GeometricType(628, "line", 3, "{#,#,#}"));
    register(719, new GeometricType(718, "circle", 3, "<(#,#),#>"));
    register(1019, new PointListType(602, false));
    register(1027, new PointListType(604, true));

    register(1008, new ObjectAliasType(24, "regproc"));
    register(2207, new ObjectAliasType(2202, "regprocedure"));
    register(2208, new ObjectAliasType(2203, "regoper"));
    register(2209, new ObjectAliasType(2204, "regoperator"));
    register(2210, new ObjectAliasType(2205, "regclass"));
    register(2211, new ObjectAliasType(2206, "regtype"));
    register(3735, new ObjectAliasType(3734, "regconfig"));
    register(3770, new ObjectAliasType(3769, "regdictionary"));
    register(4090, new ObjectAliasType(4089, "regnamespace"));
    register(4097, new ObjectAliasType(4096, "regrole"));
    register(6491, new ObjectAliasType(6490, "regdatabase"));
    register(4192, new ObjectAliasType(4191, "regcollation"));

    registerRange(3905, new RangeType(3904, "int4range", INT4, true), 4451, 6150);
    registerRange(3927, new RangeType(3926, "int8range", INT8, true), 4536, 6157);
    registerRange(3913, new RangeType(3912, "daterange", DATE, true), 4535, 6155);
    registerRange(3907, new RangeType(3906, "numrange", NUMERIC, false), 4532, 6151);
    registerRange(3909, new RangeType(3908, "tsrange", TIMESTAMP, false), 4533, 6152);
    registerRange(3911, new RangeType(3910, "tstzrange", TIMESTAMPTZ, false), 4534, 6153);
  }

  private DataTypes() {}

  private static DataType register(int arrayOid, DataType type) {
    return register(type.name(), arrayOid, type);
  }

  /** {@code arrayOid} is 0 for a type without an array type. */
  private static DataType register(String catalogName, int arrayOid, DataType type) {
    BY_OID.put(type.oid(), type);
    BY_NAME.put(catalogName, type);
    if (arrayOid != 0) {
      DataType array = createArray(arrayOid, type);
      BY_OID.put(arrayOid, array);
      ARRAYS.put(type, array);
    }
    return type;
  }

  private static void registerRange(
      int arrayOid, RangeType range, int multirangeOid, int multirangeArrayOid) {
    register(arrayOid, range);
    register(
        multirangeArrayOid,
        new MultirangeType(multirangeOid, range.name().replace("range", "multirange"), range));
  }

  /** Returns the built-in base, range or array type with this OID, or null if walsim has none. */
  public static @Nullable DataType findBuiltIn(int oid) {
    return BY_OID.get(oid);
  }

  /** Returns the built-in type with this pg_type.typname, such as {@code int4}, or null. */
  public static @Nullable DataType findBuiltIn(String catalogName) {
    return BY_NAME.get(catalogName);
  }

  /** Returns the element type of an array type or of a domain over one, or else null. */
  public static @Nullable DataType findElementType(DataType type) {
    return type.getBaseType() instanceof ArrayType array ? array.component : null;
  }

  /** Returns the array type of a built-in type, or else an array type with the OID 0. */
  public static DataType getArrayType(DataType element) {
    DataType array = ARRAYS.get(element);
    return array != null ? array : createArray(0, element);
  }

  public static DataType createArray(int oid, DataType element) {
    return new ArrayType(oid, element);
  }

  public static DataType createEnum(int oid, String name, List<EnumLabel> labels) {
    return new EnumType(oid, name, labels);
  }

  public static DataType createDomain(int oid, String name, DataType base) {
    return new DomainType(oid, name, base);
  }

  /** A user-defined range type. Its input and order assume the subtype's default operator class. */
  public static DataType createRange(int oid, String name, DataType subtype) {
    return new RangeType(oid, name, subtype, false);
  }

  /** {@code range} is a built-in range type or a result of {@link #createRange}. */
  public static DataType createMultirange(int oid, String name, DataType range) {
    return range instanceof RangeType rangeType
        ? new MultirangeType(oid, name, rangeType)
        : new UnknownType(oid, name, range.layout());
  }

  /** A type whose values are shown as marked bytes. It also serves for a dropped column. */
  public static DataType createUnknown(int oid, String name, TypeLayout layout) {
    return new UnknownType(oid, name, layout);
  }
}

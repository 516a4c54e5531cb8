package walsim.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import walsim.engine.error.SqlException;
import walsim.engine.tuple.Attribute;
import walsim.engine.tuple.ToastReader;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.tuple.TupleDescriptor;
import walsim.engine.tuple.TupleEncoder;
import walsim.engine.type.CorruptDataException;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.postgres.ValueFuzzer;
import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;
import walsim.wal.InputException;

/**
 * Values of the built-in types. The first byte of an input selects the type. The rest is a tuple of
 * two such columns as a record carries it, or a literal.
 */
final class TupleInputs {
  private static final int FIRST_USER_OID = 16384;

  private static final List<DataType> TYPES =
      IntStream.range(0, FIRST_USER_OID)
          .mapToObj(DataTypes::findBuiltIn)
          .filter(Objects::nonNull)
          .toList();

  /** Each type gets a seed from each literal that it accepts. */
  private static final List<String> LITERALS =
      List.of(
          "1",
          "-1.5e3",
          "2027-01-07 22:04:57.138+01",
          "1 year 2 days 03:04:05",
          "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
          "10.0.0.0/8",
          "{\"a\": [1, null, \"b\"]}",
          "{{1,2},{3,NULL}}",
          "[1,5)",
          "{[1,5),[7,9)}",
          "0/16B3748");

  private TupleInputs() {}

  static List<byte[]> createSeeds(boolean asLiterals) {
    var seeds = new ArrayList<byte[]>();
    for (int index = 0; index < TYPES.size(); index++) {
      DataType type = TYPES.get(index);
      for (String literal : LITERALS) {
        try {
          Datum value = type.parseText(literal, TextFormat.DEFAULT);
          byte[] payload =
              asLiterals
                  ? literal.getBytes(UTF_8)
                  : new TupleEncoder(createDescriptor(type))
                      .encodeForWal(new Datum[] {value, value});
          seeds.add(new ByteWriter().writeUint8(index).writeBytes(payload).toArray());
        } catch (SqlException _) {
          // The literal is of another type.
        }
      }
    }
    return seeds;
  }

  static void readTuple(byte[] input) {
    var in = new ByteReader(input);
    try {
      var decoder = new TupleDecoder(createDescriptor(readType(in)), ToastReader.NONE);
      new ValueFuzzer(0, TextFormat.DEFAULT).readColumns(decoder.setLoggedTuple(in));
    } catch (CorruptDataException e) {
      throw new InputException(e.getMessage(), e);
    }
  }

  static void readLiteral(byte[] input) {
    var in = new ByteReader(input);
    DataType type = readType(in);
    String literal = new String(in.readBytes(in.remaining()), UTF_8);
    try {
      type.formatText(type.parseText(literal, TextFormat.DEFAULT), TextFormat.DEFAULT);
    } catch (SqlException e) {
      throw new InputException(e.getMessage(), e);
    }
  }

  private static DataType readType(ByteReader in) {
    return TYPES.get(in.remaining() == 0 ? 0 : in.readUint8() % TYPES.size());
  }

  private static TupleDescriptor createDescriptor(DataType type) {
    return TupleDescriptor.of(Attribute.of("a", type), Attribute.of("b", type));
  }
}

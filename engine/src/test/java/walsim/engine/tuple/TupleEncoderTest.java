package walsim.engine.tuple;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import walsim.engine.type.CorruptDataException;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.wal.ByteReader;

class TupleEncoderTest {
  private static final List<DataType> TYPES =
      List.of(DataTypes.BOOL, DataTypes.INT2, DataTypes.TEXT, DataTypes.INT8, DataTypes.UUID);

  /** The expected bytes are t_infomask2, t_infomask, t_hoff, t_bits and t_data of pageinspect. */
  @Test
  void tupleHasPostgresPaddingAndVarlenaHeaders() {
    var descriptor = new TupleDescriptor(TYPES.stream().map(t -> Attribute.of("c", t)).toList());
    Datum[] values = {
      Datum.ofBoolean(true),
      Datum.ofLong(2, 2),
      Datum.of(new byte[] {'a'}),
      Datum.ofLong(3, 8),
      null
    };

    assertThat(HexFormat.of().formatHex(new TupleEncoder(descriptor).encodeForWal(values)))
        .isEqualTo("0500" + "0300" + "18" + "0f" + "0100020005610000" + "0300000000000000");
  }

  @Test
  void randomTupleDecodesToItsValuesAndACorruptedOneGivesOnlyTheDocumentedException() {
    var random = new Random(Long.getLong("walsim.seed", 1));
    for (int round = 0; round < Integer.getInteger("walsim.cases", 500); round++) {
      var attributes = new ArrayList<Attribute>();
      Datum[] values = new Datum[random.nextInt(20)];
      for (int column = 0; column < values.length; column++) {
        DataType type = TYPES.get(random.nextInt(TYPES.size()));
        attributes.add(Attribute.of("c" + column, type));
        int length = type.layout().length();
        byte[] bytes = new byte[length > 0 ? length : random.nextInt(3) * 62 + random.nextInt(5)];
        random.nextBytes(bytes);
        values[column] = random.nextInt(10) == 0 ? null : Datum.of(bytes);
      }
      var descriptor = new TupleDescriptor(attributes);
      var decoder = new TupleDecoder(descriptor, ToastReader.NONE);

      byte[] tuple = new TupleEncoder(descriptor).encodeForWal(values);

      assertThat(decoder.setLoggedTuple(new ByteReader(tuple)).getValues()).isEqualTo(values);
      tuple[random.nextInt(tuple.length)] = (byte) random.nextInt();
      try {
        assertThat(decoder.setLoggedTuple(new ByteReader(tuple)).getValues())
            .hasSize(values.length);
      } catch (CorruptDataException expected) {
        assertThat(expected).hasMessageMatching(".+");
      }
    }
  }
}

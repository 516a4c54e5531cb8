package walsim.logical.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import walsim.engine.tuple.Attribute;
import walsim.engine.tuple.TupleDescriptor;
import walsim.engine.tuple.TupleEncoder;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;

/** Compares the text of rows of integers with {@link Long#toString}. */
class LoggedTupleEncoderTest {
  private static final List<DataType> TYPES =
      List.of(DataTypes.INT2, DataTypes.INT4, DataTypes.INT8);

  private final Random random = new Random(1);

  @Test
  void integersOfEverySizeAndNullsKeepTheirValues() {
    for (int round = 0; round < 500; round++) {
      var attributes = new ArrayList<Attribute>();
      var expected = new ArrayList<String>();
      Datum[] values = new Datum[1 + random.nextInt(20)];
      for (int column = 0; column < values.length; column++) {
        DataType type = TYPES.get(random.nextInt(TYPES.size()));
        attributes.add(Attribute.of("c" + column, type));
        boolean isNull = round % 2 == 0 && random.nextInt(4) == 0;
        values[column] = isNull ? null : Datum.ofLong(generateNumber(), type.layout().length());
        expected.add(isNull ? null : Long.toString(values[column].toLong()));
      }
      var descriptor = new TupleDescriptor(attributes);
      byte[] logged = new TupleEncoder(descriptor).encodeForWal(values);

      TupleData row =
          new LoggedTupleEncoder(descriptor, new TupleDataEncoder())
              .encode(logged, 0, logged.length);

      assertThat(row.toValues()).isEqualTo(expected);
    }
  }

  /** Returns an extreme, or a number next to a power of ten. */
  private long generateNumber() {
    if (random.nextInt(10) == 0) {
      return random.nextBoolean() ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
    long magnitude = Math.powExact(10L, random.nextInt(19)) - random.nextInt(2);
    return random.nextBoolean() ? magnitude : -magnitude;
  }
}

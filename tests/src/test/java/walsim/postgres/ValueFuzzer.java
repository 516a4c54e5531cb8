package walsim.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import walsim.engine.error.SqlException;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.type.CorruptDataException;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.JsonbValues;
import walsim.engine.type.TextFormat;
import walsim.wal.ByteTextBuilder;
import walsim.wal.Bytes;

/** Mutates stored tuples and literals. Only the documented exceptions may result. */
public final class ValueFuzzer {
  private static final int[] EXTREME_WORDS = {
    0, -1, 1, Integer.MIN_VALUE, Integer.MAX_VALUE, 0x0FFFFFFF, 0x40000000
  };

  private final Random random;
  private final RandomLiterals literals;
  private final TextFormat format;
  private final ByteTextBuilder out = new ByteTextBuilder();
  private int rejectedCount;
  private int acceptedCount;

  public ValueFuzzer(long seed, TextFormat format) {
    random = new Random(seed);
    literals = new RandomLiterals(random, "");
    this.format = format;
  }

  int rejectedCount() {
    return rejectedCount;
  }

  int acceptedCount() {
    return acceptedCount;
  }

  /** Reads a mutation of a heap tuple as a heap tuple and as an index tuple. */
  void fuzzTuple(TupleDecoder decoder, byte[] tuple) {
    byte[] mutated = mutateBytes(tuple);
    runDecoder(() -> readColumns(decoder.setHeapTuple(mutated, 0, mutated.length)));
    runDecoder(() -> readColumns(decoder.setIndexTuple(mutated, 0, random.nextInt(40))));
  }

  public void readColumns(TupleDecoder decoder) {
    for (int column = 0; column < decoder.descriptor().getColumnCount(); column++) {
      Datum value = decoder.getValue(column);
      if (value != null) {
        readValue(decoder.descriptor().getAttribute(column).type(), value, value);
      }
    }
  }

  void fuzzValue(DataType type, Datum value) {
    Datum mutated = Datum.of(mutateBytes(value.toArray()));
    if (type.layout().length() < 0 || mutated.length() == value.length()) {
      runDecoder(() -> readValue(type, mutated, value));
    }
  }

  private void readValue(DataType type, Datum value, Datum other) {
    if (type.isComparable()) {
      assertThat(Integer.signum(type.compare(value, other)))
          .isEqualTo(-Integer.signum(type.compare(other, value)));
    }
    if (type.equals(DataTypes.JSONB)) {
      JsonbValues.getElement(value, -1);
      JsonbValues.getField(value, other);
    }
    out.truncate(0);
    type.appendText(value, format, out);
    assertThat(out.toString().getBytes(UTF_8))
        .as("valid UTF-8")
        .isEqualTo(Arrays.copyOf(out.array(), out.length()));
  }

  void fuzzLiteral(DataType type, String literal) {
    String mutated = literals.mutateLiteral(literals.mutateLiteral(literal));
    try {
      type.formatText(type.parseText(mutated, format), format);
    } catch (SqlException e) {
      assertThat(e.state().code()).as(mutated).matches("(22|54|0A).*");
    }
  }

  private void runDecoder(Runnable decoder) {
    try {
      decoder.run();
      acceptedCount++;
    } catch (CorruptDataException _) {
      rejectedCount++;
    }
  }

  private byte[] mutateBytes(byte[] original) {
    byte[] bytes =
        Arrays.copyOf(
            original,
            random.nextInt(8) == 0 ? random.nextInt(original.length + 8) : original.length);
    for (int count = 1 + random.nextInt(3); count > 0 && bytes.length > 0; count--) {
      // Headers are at the start.
      int index = random.nextInt(Math.min(bytes.length, random.nextBoolean() ? 64 : bytes.length));
      if (random.nextInt(3) == 0 && (index | 3) < bytes.length) {
        Bytes.putInt32(bytes, index & ~3, EXTREME_WORDS[random.nextInt(EXTREME_WORDS.length)]);
      } else {
        bytes[index] =
            (byte)
                (bytes[index] ^ (random.nextBoolean() ? 1 << random.nextInt(8) : random.nextInt()));
      }
    }
    return bytes;
  }
}

package walsim.engine.tuple;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.engine.type.CorruptDataException;
import walsim.engine.type.DataTypes;
import walsim.wal.ByteWriter;

class TupleDecoderTest {
  private static final TupleDescriptor DESCRIPTOR =
      TupleDescriptor.of(Attribute.of("note", DataTypes.TEXT), Attribute.of("id", DataTypes.INT2));

  /** A pointer to value 7 of relation 9, with 2 bytes. */
  private static final String TOAST_POINTER =
      "0112" + "06000000" + "02000000" + "07000000" + "09000000";

  private static TupleDecoder createDecoder(String dataHex, ToastReader toastReader) {
    var out = new ByteWriter().writeZeros(18).writeUint16(2).writeUint16(0).writeUint16(24);
    byte[] tuple = out.writeBytes(HexFormat.of().parseHex(dataHex)).toArray();
    return new TupleDecoder(DESCRIPTOR, toastReader).setHeapTuple(tuple, 0, tuple.length);
  }

  @Test
  void onlyRequestedColumnsAreFetched() {
    var requests = new ArrayList<ToastPointer>();
    TupleDecoder decoder =
        createDecoder(
            TOAST_POINTER + "0500",
            pointer -> {
              requests.add(pointer);
              return new byte[] {'h', 'i'};
            });
    assertThat(decoder.requireValue(1).toLong()).isEqualTo(5);
    assertThat(requests).isEmpty();
    assertThat(decoder.requireValue(0)).hasToString("\\x6869");
    assertThat(requests).containsExactly(new ToastPointer(2, 2, 7, 9));
  }

  @Test
  void storedValuesAreComparedWithoutAFetch() {
    TupleDecoder left = createDecoder(TOAST_POINTER + "0500", ToastReader.NONE);
    TupleDecoder right = createDecoder(TOAST_POINTER + "0600", ToastReader.NONE);
    assertThat(left.hasSameStoredValue(right, 0)).isTrue();
    assertThat(left.hasSameStoredValue(right, 1)).isFalse();
    assertThat(left.hasSameStoredValue(createDecoder("05610500", ToastReader.NONE), 1)).isTrue();
  }

  @Test
  void missingChunkIsDetected() {
    assertThatThrownBy(() -> createDecoder(TOAST_POINTER, _ -> new byte[1]).getValue(0))
        .isInstanceOf(CorruptDataException.class)
        .hasMessageStartingWith("TOAST value 7 has 1 bytes");
  }

  @ParameterizedTest
  @CsvSource({
    "0961, a field of 4 bytes at offset 0 is outside its 2-byte value",
    "00000000, the varlena size 0 is less than its header",
    "0101, the TOAST pointer tag 1 is invalid",
    "2a000000ffffff3f0061, compressed pglz data is corrupt: 2 bytes do not decompress to 1073741823",
    "2a00000009000040f061, compressed lz4 data is corrupt: 2 bytes do not decompress to 9",
    "2a000000010000800061, the compression method 2 is invalid"
  })
  void corruptVarlenaIsRefused(String dataHex, String message) {
    assertThatThrownBy(() -> createDecoder(dataHex, ToastReader.NONE).getValue(0))
        .isInstanceOf(CorruptDataException.class)
        .hasMessage(message);
  }
}

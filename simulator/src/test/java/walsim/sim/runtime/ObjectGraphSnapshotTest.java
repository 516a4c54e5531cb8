package walsim.sim.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ObjectGraphSnapshotTest {
  private static final class State {
    final List<Long> values = new ArrayList<>(List.of(1L));
    final Map<String, int[]> arrays = new TreeMap<>();
    long counter = 1;
  }

  @Test
  void restoresFieldsArraysAndCollectionsRepeatedly() throws Exception {
    var state = new State();
    int[] array = {1};
    state.arrays.put("a", array);
    var snapshot = new ObjectGraphSnapshot(state, _ -> false);

    for (int i = 0; i < 2; i++) {
      state.counter++;
      state.values.add(2L);
      state.arrays.clear();
      array[0]++;
      snapshot.restore();

      assertThat(state.counter).isEqualTo(1);
      assertThat(state.values).containsExactly(1L);
      assertThat(state.arrays).containsOnlyKeys("a");
      assertThat(array).containsExactly(1);
    }
  }

  static Stream<Object> createUnsupportedObjects() {
    return Stream.of(
        new AtomicLong(),
        new LongAdder(),
        new Random(1),
        new StringWriter(),
        new ConcurrentHashMap<>(),
        new CRC32C(),
        ByteBuffer.allocate(1));
  }

  @ParameterizedTest
  @MethodSource("createUnsupportedObjects")
  void rejectsMutableJdkTypeThatItCannotRestore(Object object) {
    assertThatThrownBy(() -> new ObjectGraphSnapshot(List.of(object), _ -> false))
        .isInstanceOf(ObjectGraphSnapshot.UnsupportedTypeException.class)
        .hasMessageContaining("cannot restore the state of java.");
  }
}

package walsim.analysis.changes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.wal.Bytes;

class PendingChangeLogTest {
  private static final int SESSION_COUNT = 12;

  private record Entry(int xid, String table, int oldLength, int newLength, int contentHash) {}

  /** With one or two resident blocks, most entries are read back from the temporary file. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 1000})
  void entriesOfInterleavedXidsComeBackInTheirOrder(int residentBlocks) {
    var random = new Random(residentBlocks);
    var model = new ArrayList<Entry>();
    int[] runningXids = IntStream.range(0, SESSION_COUNT).toArray();
    try (var buffer = new PendingChangeLog<String>(new SpillStore(residentBlocks))) {
      for (int step = 0; step < 20_000; step++) {
        if (random.nextInt(200) > 0) {
          model.add(appendRandomEntry(buffer, runningXids[random.nextInt(SESSION_COUNT)], random));
          continue;
        }
        int[] xids =
            random
                .ints(3, 0, SESSION_COUNT)
                .distinct()
                .map(session -> runningXids[session])
                .sorted()
                .toArray();
        List<Entry> expected =
            model.stream().filter(entry -> Arrays.binarySearch(xids, entry.xid) >= 0).toList();
        var actual = new ArrayList<Entry>();
        buffer.forEachEntry(
            xids,
            (table, _, bytes, position, oldLength, newLength) -> {
              byte[] tuples = Arrays.copyOfRange(bytes, position, position + oldLength + newLength);
              actual.add(
                  new Entry(
                      Bytes.getInt32(tuples, 0),
                      table,
                      oldLength,
                      newLength,
                      Arrays.hashCode(tuples)));
            });
        assertThat(actual).isEqualTo(expected);
        for (int xid : xids) {
          buffer.discardEntries(xid);
          runningXids[xid % SESSION_COUNT] += SESSION_COUNT;
        }
        model.removeIf(entry -> Arrays.binarySearch(xids, entry.xid) >= 0);
      }
    }
  }

  private static Entry appendRandomEntry(PendingChangeLog<String> buffer, int xid, Random random) {
    String table = "table" + random.nextInt(4);
    int maxLength = random.nextInt(20) == 0 ? 8192 : 100;
    int oldLength = random.nextInt(maxLength);
    int newLength = random.nextInt(Integer.BYTES, maxLength);
    byte[] tuples = new byte[oldLength + newLength];
    random.nextBytes(tuples);
    Bytes.putInt32(tuples, 0, xid);
    buffer.appendEntry(xid, table, ChangeOperation.UPDATE, tuples, oldLength, newLength);
    return new Entry(xid, table, oldLength, newLength, Arrays.hashCode(tuples));
  }
}

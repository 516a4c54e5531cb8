package walsim.analysis.changes.output;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.analysis.changes.SpillStore;
import walsim.wal.ByteTextBuilder;

class StatementSpoolTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void spilledTextsOfAnyLengthComeBack(boolean inReverse) {
    var random = new Random(1);
    var expected = new ArrayList<String>();
    var actual = new ArrayList<String>();
    try (var spool = new StatementSpool(new SpillStore(2))) {
      for (int tag = 0; tag < 2000; tag++) {
        String text = (tag + " ").repeat(random.nextInt(tag % 200 == 0 ? 50_000 : 40));
        spool.appendText(tag, new ByteTextBuilder().append(text));
        expected.add(tag + ":" + text);
      }
      spool.forEachText(inReverse, (tag, text) -> actual.add(tag + ":" + text));
    }

    assertThat(actual).isEqualTo(inReverse ? expected.reversed() : expected);
  }
}

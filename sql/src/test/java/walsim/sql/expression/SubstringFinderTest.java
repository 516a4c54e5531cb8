package walsim.sql.expression;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class SubstringFinderTest {
  /** Texts that are mostly one letter have many partial and overlapping matches. */
  @Test
  void splitsAsTheJdkDoes() {
    var random = new Random(1);
    for (int i = 0; i < 500; i++) {
      var builder = new StringBuilder();
      random.ints(300, 0, 25).forEach(number -> builder.append(number == 0 ? 'b' : 'a'));
      String text = builder.toString();
      int start = random.nextInt(200);
      String target = text.substring(start, start + 1 + random.nextInt(60));

      assertThat(new SubstringFinder(target).splitText(text))
          .containsExactly(text.split(Pattern.quote(target), -1));
    }
  }
}

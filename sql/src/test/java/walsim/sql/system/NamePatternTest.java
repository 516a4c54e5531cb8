package walsim.sql.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Random;
import org.junit.jupiter.api.Test;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

class NamePatternTest {
  private static final String LONGEST_NAME = "a".repeat(63);

  @Test
  void escapedLiteralMatchesOnlyItsOwnName() {
    var pattern = new NamePattern("E'^(it''s\\\\.)$'");

    assertThat(pattern.matchesName("it's.")).isTrue();
    assertThat(pattern.matchesName("it'sx")).isFalse();
  }

  @Test
  void patternThatBacktracksExcessivelyIsRefused() {
    var pattern = new NamePattern("'^(" + ".*a".repeat(20) + "b)$'");

    assertThatThrownBy(() -> pattern.matchesName(LONGEST_NAME)).hasMessageContaining("too complex");
  }

  @Test
  void randomPatternMatchesOrIsAnInvalidRegularExpression() {
    var random = new Random(Long.getLong("walsim.seed", 1));
    String alphabet = "aa.*+?()|[]^$\\{}1";
    for (int index = Integer.getInteger("walsim.cases", 3000); index > 0; index--) {
      var literal = new StringBuilder("'");
      random
          .ints(random.nextInt(20), 0, alphabet.length())
          .forEach(i -> literal.append(alphabet.charAt(i)));
      try {
        new NamePattern(literal + "'").matchesName(LONGEST_NAME);
      } catch (SqlException error) {
        assertThat(error.state()).isEqualTo(SqlState.INVALID_REGULAR_EXPRESSION);
      }
    }
  }
}

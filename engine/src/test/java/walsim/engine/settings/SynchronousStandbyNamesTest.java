package walsim.engine.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.engine.error.SqlState;

/** The priorities and the error details are those of PostgreSQL. */
class SynchronousStandbyNamesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a, b                   | PRIORITY | 1 | b     | 2
          a, b                   | PRIORITY | 1 | c     | 0
          2(a,*,b)               | PRIORITY | 2 | b     | 2
          first 3 (x, "A""b")    | PRIORITY | 3 | a"B   | 2
          ANY 2 (a, b, "any")    | QUORUM   | 2 | any   | 1
          1, 2                   | PRIORITY | 1 | 2     | 2
          """)
  void valueGivesTheMethodTheCountAndThePriorities(
      String text, SynchronousStandbyNames.Method method, int count, String name, int priority) {
    SynchronousStandbyNames names = SynchronousStandbyNames.parse(text);

    assertThat(names.method()).isEqualTo(method);
    assertThat(names.count()).isEqualTo(count);
    assertThat(names.getPriority(name)).isEqualTo(priority);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          any (a)   | syntax error at or near "("
          any 1 a   | syntax error at or near "a"
          a, first  | syntax error at or near "first"
          node-1    | syntax error at or near "-"
          2 (a, b   | syntax error at end of input
          a,        | syntax error at end of input
          """)
  void invalidValueIsRefused(String text, String detail) {
    assertThatThrownBy(() -> SynchronousStandbyNames.parse(text))
        .isInstanceOfSatisfying(
            InvalidSettingException.class, error -> assertThat(error.detail()).isEqualTo(detail));
  }

  @Test
  void randomTokensAreParsedOrRefused() {
    List<String> tokens =
        List.of(
            "any", "first", " ", "(", ")", ",", "*", "\"", "0", "2", "99999999999", "a", "é", "$");
    var random = new SplittableRandom(1);
    for (int round = 0; round < 5000; round++) {
      String text =
          random
              .ints(random.nextInt(1, 9), 0, tokens.size())
              .mapToObj(tokens::get)
              .collect(Collectors.joining());
      try {
        assertThat(SynchronousStandbyNames.parse(text).count()).as(text).isPositive();
      } catch (InvalidSettingException error) {
        assertThat(error.state())
            .as(text)
            .isIn(SqlState.SYNTAX_ERROR, SqlState.INVALID_PARAMETER_VALUE);
      }
    }
  }
}

package walsim.generate.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GrammarExpanderTest {
  private static final int SEED_COUNT = 300;

  /** Returns the expansions of the rule {@code start} over many seeds. */
  private static Set<String> collectExpansions(String text) {
    var grammar = new Grammar(text);
    return IntStream.range(0, SEED_COUNT)
        .mapToObj(
            seed -> new GrammarExpander(grammar, new SplittableRandom(seed)).expandRule("start"))
        .collect(Collectors.toSet());
  }

  @Test
  void referencesAreReplacedAndOperatorsAreKept() {
    assertThat(
            collectExpansions(
                """
                # A comment.
                start: a < <-1..0> | 2* a <> \\
                  b || <c|d>
                  a <= b <suffix?>;
                suffix: desc
                """))
        .containsExactlyInAnyOrder(
            "a < -1", "a < 0", "a <> b || c", "a <> b || d", "a <= b;", "a <= b desc;");
  }

  @Test
  void variableSelectsTheRulesOfItsValue() {
    assertThat(
            collectExpansions(
                """
                start: <T=type><T.value>::<T>
                type: int | bool
                int.value: 1
                bool.value: true
                """))
        .containsExactlyInAnyOrder("1::int", "true::bool");
  }

  @Test
  void recursionEndsAtTheDepthLimit() {
    assertThat(collectExpansions("recursive start: x | 99* (<start>)"))
        .containsExactlyInAnyOrder("x", "(x)", "((x))", "(((x)))");
  }

  @Test
  void undefinedAndDuplicateRulesAreErrors() {
    assertThatThrownBy(() -> collectExpansions("start: <missing>")).hasMessageContaining("missing");
    assertThatThrownBy(() -> new Grammar("a: x\na: y")).hasMessageContaining("defined twice");
  }
}

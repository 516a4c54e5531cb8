package walsim.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import walsim.engine.error.SqlException;
import walsim.sql.SqlScript.Part;
import walsim.wal.InputException;

class SqlScriptTest {
  @Test
  void semicolonsInQuotesCommentsAndParenthesesDoNotSplit() {
    String script = "a ';' \";\";; -- ;\ndo $x$ ; $x$ /* ; */;\n\nrule (b; c)";

    assertThat(SqlScript.splitStatements(script, _ -> ""))
        .containsExactly(
            new Part("a ';' \";\"", 0), new Part("do $x$ ; $x$", 1), new Part("rule (b; c)", 3));
  }

  @Test
  void variablesAreSubstitutedOnlyOutsideQuotes() {
    assertThat(SqlScript.substituteVariables("f(:'a'::text, $$:'a'$$) -- :'a'", _ -> "it's"))
        .isEqualTo("f('it''s'::text, $$:'a'$$) -- :'a'");
  }

  @Provide
  Arbitrary<List<String>> listFragments() {
    return Arbitraries.of("a", " ", ";", "(", ")", "'", ":'", "$$", "--", "/*", "*/", "\n", "e'\\")
        .list()
        .ofMaxSize(12);
  }

  @Property(tries = 300, seed = "1")
  void eachPartIsOneStatementOrTheScriptIsRejected(
      @ForAll("listFragments") List<String> fragments) {
    List<Part> parts;
    try {
      parts = SqlScript.splitStatements(String.join("", fragments), _ -> "");
    } catch (InputException | SqlException _) {
      return;
    }
    for (Part part : parts) {
      assertThat(SqlScript.splitStatements(part.text(), _ -> ""))
          .containsExactly(new Part(part.text(), 0));
    }
  }
}

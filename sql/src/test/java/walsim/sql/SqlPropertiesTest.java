package walsim.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Locale;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.CharRange;
import net.jqwik.api.constraints.StringLength;
import walsim.engine.lock.LockMode;

/** Compares the parse trees of generated SQL with the values that generated it. */
class SqlPropertiesTest {
  private static final List<String> TOKEN_SEPARATORS =
      List.of(" ", "\n\t", " /* ; */ ", " -- ';\r\n");

  @Property(tries = 200, seed = "1")
  void generatedStatementsRoundTripThroughParser(
      @ForAll @CharRange(from = ' ', to = 'ÿ') @StringLength(min = 1, max = 30) String name,
      @ForAll LockMode mode,
      @ForAll Random random) {
    String modeWords = mode.label().replace("Lock", "").replaceAll("(?<=.)(?=[A-Z])", " ");
    String script =
        "truncate public . NAME ; lock table NAME in %s mode ; prepare transaction TEXT ;"
                .formatted(modeWords)
            + " rollback to savepoint NAME";
    var text = new StringBuilder();
    for (String word : script.split(" ", -1)) {
      text.append(TOKEN_SEPARATORS.get(random.nextInt(TOKEN_SEPARATORS.size())));
      text.append(
          switch (word) {
            case "NAME" -> '"' + name.replace("\"", "\"\"") + '"';
            case "TEXT" -> "'" + name.replace("'", "''") + "'";
            default -> random.nextBoolean() ? word : word.toUpperCase(Locale.ROOT);
          });
    }

    List<Statement> statements = SqlParser.parse(text.toString());

    assertThat(statements)
        .extracting(Statement::sql)
        .containsExactly(
            new SchemaCommand.Truncate(List.of(name), false),
            new Sql.LockTable(List.of(name), mode, false),
            new Sql.PrepareTransaction(name),
            new Sql.RollbackTo(name));
    assertThat(statements).allMatch(each -> SqlParser.parse(each.text()).equals(List.of(each)));
  }
}

package walsim.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.engine.error.ErrorField;
import walsim.engine.error.SqlException;
import walsim.wal.InputException;

/** Unsupported SQL causes an error that names the cause and the offending token. */
class SqlSyntaxErrorTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          selct * from t | found "selct"; did you mean "select"?
          create publication p for t | expected "table", but found "t"
          alter publication p rename to q | does not support ALTER PUBLICATION
          alter subscription s set publication p | does not support this form of ALTER SUBSCRIPTION
          create subscription s connection 'a' publication p with (binary) | the subscription option binary
          create subscription s connection 'a' publication p with (enabled, enabled) | option "enabled" is specified more than once
          GRANT all | walsim does not support GRANT
          begin isolation level serializable | serializable isolation; use repeatable read
          insert into t values ($i, 1) | expected an expression, but found "$i"
          create table t (id int,) | expected a column name, but found ")"
          drop table other.t | outside the schema public
          abort to a | found "to"
          prepare transaction p | in single quotes, but found "p"
          truncate order | the reserved word "order"
          truncate "" | expected a table name
          lock | but found the end of the statement
          lock t in total mode | found "total"
          select pg_sleep(1.2.3) | a decimal number, but found "1.2.3"
          declare c scroll cursor for select * from t | does not support SCROLL
          fetch backward 1 from c | directions other than forward
          fetch 0 c | does not support FETCH 0
          commit prepared 'p | missing closing '
          begin /* /* */ | unterminated /* comment
          """)
  void syntaxErrorNamesTheCause(String sql, String expectedMessagePart) {
    assertSyntaxError(sql, expectedMessagePart);
  }

  @Test
  void inputAboveSizeLimitsIsRejected() {
    assertSyntaxError("update t set value = " + "(".repeat(100_000), "at most 200 deep");
    assertSyntaxError("drop table " + "ä".repeat(32), "longer than 63 bytes");

    assertSyntaxError("x".repeat(1000), "\"" + "x".repeat(40) + "...\"");
  }

  @Test
  void noBreakSpaceIsReportedByCodePoint() {
    assertSyntaxError("lock\u00A0t", "invalid whitespace character U+00A0");
  }

  @Test
  void syntaxErrorReportsLineIndex() {
    assertThatThrownBy(() -> SqlParser.parse("begin;\n\nlock\n1", before -> before + " before: "))
        .hasMessageStartingWith("3 before: expected");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          selec 1 | syntax error at or near "selec" | 1
          select '😀' frm t | syntax error at or near "t" | 16
          select 1 + | syntax error at end of input | 11
          """)
  void clientErrorHasPostgresMessageAndPosition(String sql, String message, String position) {
    assertThatThrownBy(() -> SqlParser.parseClientQuery(sql))
        .hasMessage(message)
        .isInstanceOfSatisfying(
            SqlException.class,
            error -> assertThat(error.fields()).containsEntry(ErrorField.POSITION, position));
  }

  private static void assertSyntaxError(String sql, String expectedMessagePart) {
    assertThatThrownBy(() -> SqlParser.parse(sql))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(expectedMessagePart);
  }
}

package walsim.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import walsim.engine.lock.LockMode;
import walsim.sql.SettingCommand.Assignment;

/** The parse tree of each syntax variant of a statement. */
class SqlParserTest {
  private static final long NO_LIMIT = Long.MAX_VALUE;

  static Stream<Arguments> createSyntaxCases() {
    return Stream.of(createTransactionCases(), createTableCases(), createCursorCases())
        .flatMap(List::stream);
  }

  private static List<Arguments> createTransactionCases() {
    return List.of(
        arguments("begin; BEGIN WORK", new Sql.Begin("BEGIN", List.of())),
        arguments("start transaction", new Sql.Begin("START TRANSACTION", List.of())),
        arguments(
            "begin isolation level read uncommitted",
            new Sql.Begin(
                "BEGIN", List.of(new Assignment("transaction_isolation", "read uncommitted")))),
        arguments(
            "Start Transaction Isolation Level Repeatable Read",
            new Sql.Begin(
                "START TRANSACTION",
                List.of(new Assignment("transaction_isolation", "repeatable read")))),
        arguments(
            "set transaction read only, not deferrable; set transaction read only not deferrable",
            new Sql.SetTransaction(
                List.of(
                    new Assignment("transaction_read_only", "true"),
                    new Assignment("transaction_deferrable", "false")))),
        arguments("commit; end; commit work; end transaction", new Sql.EndTransaction(true)),
        arguments("rollback; abort; rollback transaction", new Sql.EndTransaction(false)),
        arguments("savepoint A; savepoint \"a\"", new Sql.Savepoint("a")),
        arguments("release a; release savepoint a", new Sql.ReleaseSavepoint("a")),
        arguments("release savepoint", new Sql.ReleaseSavepoint("savepoint")),
        arguments("rollback to a; rollback work to savepoint a", new Sql.RollbackTo("a")),
        arguments("prepare transaction 'It''s; --'", new Sql.PrepareTransaction("It's; --")),
        arguments("commit prepared 'p'", new Sql.FinishPrepared("p", true)),
        arguments("rollback prepared ''", new Sql.FinishPrepared("", false)),
        arguments("set transaction snapshot '03-1B-1'", new Sql.ImportSnapshot("03-1B-1")));
  }

  private static List<Arguments> createTableCases() {
    return List.of(
        arguments(
            "drop table \"My \"\"T\"\"\"",
            new SchemaCommand.Drop(SchemaCommand.RelationKind.TABLE, List.of("My \"T\""), false)),
        arguments(
            "drop table ÄB",
            new SchemaCommand.Drop(SchemaCommand.RelationKind.TABLE, List.of("Äb"), false)),
        arguments(
            "truncate \"order\"; truncate table \"order\"",
            new SchemaCommand.Truncate(List.of("order"), false)),
        arguments(
            "lock t; lock table t in access exclusive mode",
            new Sql.LockTable(List.of("t"), LockMode.ACCESS_EXCLUSIVE, false)),
        arguments(
            "lock t, u in share mode nowait",
            new Sql.LockTable(List.of("t", "u"), LockMode.SHARE, true)),
        arguments(
            "lock t in share row exclusive mode",
            new Sql.LockTable(List.of("t"), LockMode.SHARE_ROW_EXCLUSIVE, false)),
        arguments(
            "vacuum; vacuum (truncate); vacuum (truncate on)", new Sql.Vacuum(List.of(), true)),
        arguments(
            "vacuum (truncate false) t, u; vacuum(truncate off)t,u",
            new Sql.Vacuum(List.of("t", "u"), false)));
  }

  private static List<Arguments> createCursorCases() {
    return List.of(
        arguments(
            "fetch c; fetch from c; fetch next in c; fetch forward c; fetch 1 c",
            new Sql.Fetch("c", 1, false)),
        arguments("fetch next", new Sql.Fetch("next", 1, false)),
        arguments("fetch 5 from c; fetch forward 5 in c", new Sql.Fetch("c", 5, false)),
        arguments("fetch all c; fetch forward all from c", new Sql.Fetch("c", NO_LIMIT, false)),
        arguments("close c", new Sql.CloseCursor("c")),
        arguments("checkpoint", new Sql.TakeCheckpoint()));
  }

  @ParameterizedTest
  @MethodSource("createSyntaxCases")
  void syntaxVariantsHaveTheSameParseTree(String syntaxVariants, Sql expectedParseTree) {
    assertThat(SqlParser.parse(syntaxVariants))
        .extracting(Statement::sql)
        .containsOnly(expectedParseTree);
  }

  @Test
  void statementsKeepTheirTextWithoutSemicolonsAndOuterComments() {
    assertThat(SqlParser.parse(";BEGIN ;; /* a; /* b */ ; */ lock /* c */\n t; -- d; e\r\nEnd;"))
        .extracting(Statement::text)
        .containsExactly("BEGIN", "lock /* c */\n t", "End");
  }

  @Test
  void valuesAtTheLimitsAreAccepted() {
    assertThat(
            SqlParser.parse(
                ("update t set value = " + "(".repeat(199) + "1" + ")".repeat(199) + ";")
                    + ("drop table " + "t".repeat(63) + ";")
                    + ("commit prepared '" + "p".repeat(199) + "'")))
        .hasSize(3);
  }
}

package walsim.sql;

import static walsim.sql.SqlErrors.createUnsupportedError;

import java.util.ArrayList;
import java.util.List;
import walsim.engine.settings.Setting;
import walsim.sql.SettingCommand.Assignment;

/** Parses transaction control. The caller has consumed the statement's first keyword. */
final class TransactionParser {

  private final TokenStream tokens;

  TransactionParser(TokenStream tokens) {
    this.tokens = tokens;
  }

  Sql parseBegin() {
    tokens.acceptAny("transaction", "work");
    return parseTransactionModes("BEGIN");
  }

  Sql parseStartTransaction() {
    tokens.expect("transaction");
    return parseTransactionModes("START TRANSACTION");
  }

  private Sql parseTransactionModes(String commandTag) {
    return new Sql.Begin(
        commandTag, tokens.peek().endsStatement() ? List.of() : parseModes(tokens));
  }

  /** Parses one or more transaction modes, as assignments to the current transaction's settings. */
  static List<Assignment> parseModes(TokenStream tokens) {
    var modes = new ArrayList<Assignment>();
    do {
      modes.add(parseMode(tokens));
    } while (tokens.accept(",") || !tokens.peek().endsStatement());
    return List.copyOf(modes);
  }

  private static Assignment parseMode(TokenStream tokens) {
    boolean isReadOnly = tokens.accept("read", "only");
    if (isReadOnly || tokens.accept("read", "write")) {
      return new Assignment(Setting.TRANSACTION_READ_ONLY.label(), String.valueOf(isReadOnly));
    }
    boolean isDeferrable = tokens.accept("deferrable");
    if (isDeferrable || tokens.accept("not", "deferrable")) {
      return new Assignment(Setting.TRANSACTION_DEFERRABLE.label(), String.valueOf(isDeferrable));
    }
    return new Assignment(Setting.TRANSACTION_ISOLATION.label(), parseIsolationLevel(tokens));
  }

  private static String parseIsolationLevel(TokenStream tokens) {
    tokens.expect("isolation", "level");
    if (tokens.accept("repeatable")) {
      tokens.expect("read");
      return "repeatable read";
    }
    if (tokens.accept("read", "committed")) {
      return "read committed";
    }
    if (tokens.accept("read", "uncommitted")) {
      return "read uncommitted";
    }
    throw tokens.peek().matchesText("serializable")
        ? createUnsupportedError("serializable isolation", "use repeatable read")
        : tokens.createUnexpectedTokenError("read committed or repeatable read");
  }

  /** Parses what follows SET TRANSACTION. */
  Sql parseSetTransaction() {
    if (!tokens.accept("snapshot")) {
      return new Sql.SetTransaction(parseModes(tokens));
    }
    return new Sql.ImportSnapshot(tokens.parseStringLiteral("a snapshot identifier"));
  }

  Sql parseCommit() {
    return tokens.accept("prepared")
        ? new Sql.FinishPrepared(parseGid(), true)
        : parseTransactionEnd(true);
  }

  Sql parseRollback() {
    if (tokens.accept("prepared")) {
      return new Sql.FinishPrepared(parseGid(), false);
    }
    Sql end = parseTransactionEnd(false);
    return tokens.accept("to") ? new Sql.RollbackTo(parseSavepointName()) : end;
  }

  Sql parseTransactionEnd(boolean commit) {
    tokens.acceptAny("transaction", "work");
    if (tokens.accept("and", "chain")) {
      throw createUnsupportedError("AND CHAIN");
    }
    tokens.accept("and", "no", "chain");
    return new Sql.EndTransaction(commit);
  }

  /** Parses {@code [SAVEPOINT] name}, where the name can also be "savepoint". */
  String parseSavepointName() {
    if (tokens.peek(1).isName()) {
      tokens.accept("savepoint");
    }
    return tokens.parseIdentifier("a savepoint name");
  }

  Sql parsePrepareTransaction() {
    return new Sql.PrepareTransaction(parseGid());
  }

  private String parseGid() {
    return tokens.parseStringLiteral("a transaction identifier");
  }
}

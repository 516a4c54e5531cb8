package walsim.sql;

import static walsim.sql.SqlErrors.createUnsupportedError;

import java.util.ArrayList;
import java.util.List;

/** Parses COPY. The caller has consumed the statement's first keyword. */
final class CopyParser {
  private final TokenStream tokens;
  private final List<CopyOptions.Option> options = new ArrayList<>();

  CopyParser(TokenStream tokens) {
    this.tokens = tokens;
  }

  Sql parseCopy() {
    if (tokens.accept("(")) {
      tokens.rejectAny("COPY of a data-modifying statement", "insert", "update", "delete");
      SelectStatement query = SelectParser.parseSubquery(tokens);
      tokens.expect(")", "to");
      return new Sql.CopyTo(Sql.Select.of(query), List.of(), parseOptions());
    }
    SelectStatement.TableReference table = new SelectParser(tokens).parseTableReference();
    List<String> columns = tokens.parseOptionalColumnList();
    if (tokens.accept("from")) {
      List<CopyOptions.Option> copyOptions = parseOptions();
      tokens.rejectAny("COPY ... WHERE", "where");
      return new Sql.CopyFrom(table, columns, copyOptions);
    }
    tokens.expect("to");
    var targets = new ArrayList<SelectStatement.Target>();
    for (String column : columns) {
      targets.add(
          new SelectStatement.Target(new Expression.ColumnReference(List.of(), column, 0), null));
    }
    SelectStatement query =
        SelectStatement.of(targets.isEmpty() ? SelectStatement.ALL_COLUMNS : targets, table);
    return new Sql.CopyTo(Sql.Select.of(query), columns, parseOptions());
  }

  private List<CopyOptions.Option> parseOptions() {
    if (tokens.peek().kind() == Token.Kind.STRING || tokens.peek().matchesText("program")) {
      throw createUnsupportedError("COPY with a file or a program", "use psql's \\copy");
    }
    if (!tokens.acceptAny("stdin", "stdout")) {
      throw tokens.createUnexpectedTokenError("stdin or stdout");
    }
    tokens.accept("with");
    if (tokens.accept("(")) {
      do {
        parseOption();
      } while (tokens.accept(","));
      tokens.expect(")");
    } else {
      while (!tokens.peek().endsStatement() && !tokens.peek().matchesText("where")) {
        parseLegacyOption();
      }
    }
    return List.copyOf(options);
  }

  private void parseOption() {
    String name = tokens.parseLabel("an option");
    switch (name) {
      case "header", "freeze" -> {
        tokens.rejectAny("HEADER MATCH", "match");
        addOption(name, String.valueOf(tokens.parseOptionalBoolean()));
      }
      case "format", "delimiter", "null", "quote", "escape", "encoding" ->
          addOption(
              name,
              tokens.peek().isName()
                  ? tokens.consume().value()
                  : tokens.parseStringLiteral("a value"));
      case "force_quote", "force_not_null", "force_null" ->
          throw createUnsupportedError("the COPY option " + name);
      default -> {
        boolean hasValue = !tokens.peek().matchesText(",") && !tokens.peek().matchesText(")");
        addOption(name, hasValue ? tokens.consume().value() : "");
      }
    }
  }

  /** Parses an option of the syntax without parentheses. */
  private void parseLegacyOption() {
    String name = tokens.peek().value();
    tokens.rejectAny("the FORCE options of COPY", "force");
    if (tokens.acceptAny("csv", "binary")) {
      addOption("format", name);
    } else if (tokens.acceptAny("header", "freeze")) {
      addOption(name, "true");
    } else if (tokens.acceptAny("delimiter", "null", "quote", "escape", "encoding")) {
      tokens.accept("as");
      addOption(name, tokens.parseStringLiteral("a value"));
    } else {
      throw tokens.createUnexpectedTokenError("an option of COPY");
    }
  }

  private void addOption(String name, String value) {
    options.add(new CopyOptions.Option(name, value));
  }
}

package walsim.sql;

import static walsim.sql.SqlErrors.createUnsupportedError;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.settings.Setting;
import walsim.sql.SettingCommand.Assignment;
import walsim.sql.Token.Kind;

/** Parses SET, RESET, SHOW and ALTER SYSTEM. The caller has consumed those keywords. */
final class SettingsParser {
  private final TokenStream tokens;

  SettingsParser(TokenStream tokens) {
    this.tokens = tokens;
  }

  Sql parseSet() {
    boolean isLocal = tokens.accept("local");
    if (!isLocal && !isSessionClause()) {
      tokens.accept("session");
    }
    return new SettingCommand.Assign(parseAssignments(), isLocal);
  }

  private boolean isSessionClause() {
    return tokens.peek(1).matchesText("characteristics")
        || tokens.peek(1).matchesText("authorization");
  }

  private List<Assignment> parseAssignments() {
    if (tokens.accept("session", "characteristics")) {
      tokens.expect("as", "transaction");
      return TransactionParser.parseModes(tokens).stream()
          .map(mode -> new Assignment("default_" + mode.name(), mode.value()))
          .toList();
    }

    if (tokens.accept("time", "zone")) {
      if (tokens.accept("interval")) {
        throw createUnsupportedError("SET TIME ZONE INTERVAL", "Use a number of hours.");
      }
      return List.of(parseValue(Setting.TIME_ZONE.label(), tokens.accept("local")));
    }
    if (tokens.accept("names")) {
      return List.of(parseValue(Setting.CLIENT_ENCODING.label(), tokens.peek().endsStatement()));
    }
    if (tokens.accept("schema")) {
      return List.of(parseValue(Setting.SEARCH_PATH.label(), false));
    }
    if (tokens.accept("constraints")) {
      throw createUnsupportedError("SET CONSTRAINTS");
    }
    if (tokens.accept("role") || tokens.accept("session", "authorization")) {
      throw createUnsupportedError("roles");
    }
    return List.of(parseAssignment());
  }

  private Assignment parseAssignment() {
    String name = parseName();
    if (tokens.accept("from", "current")) {
      throw createUnsupportedError("SET ... FROM CURRENT");
    }
    if (!tokens.accept("to")) {
      tokens.expect("=");
    }
    return parseValue(name, false);
  }

  /** Joins the elements of a list as flatten_set_variable_args does. */
  private Assignment parseValue(String name, boolean isDefault) {
    if (isDefault || tokens.accept("default")) {
      return new Assignment(name, null);
    }
    Setting setting = Setting.findByLabel(name);
    List<String> elements = tokens.parseCommaSeparatedList(this::parseElement);
    if (setting == Setting.SEARCH_PATH) {
      elements = elements.stream().map(QuotedNames::formatName).toList();
    } else if (elements.size() > 1
        && setting != Setting.DATE_STYLE
        && setting != Setting.SYNCHRONOUS_STANDBY_NAMES) {
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE, "SET " + name + " takes only one argument");
    }
    return new Assignment(name, String.join(", ", elements));
  }

  private String parseElement() {
    boolean isNegative = tokens.accept("-");
    boolean isSigned = isNegative || tokens.accept("+");
    Token token = tokens.peek();
    if (token.kind() != Kind.NUMBER && (isSigned || !isTextValue(token))) {
      throw tokens.createUnexpectedTokenError("a value");
    }
    return (isNegative ? "-" : "") + tokens.consume().value();
  }

  private static boolean isTextValue(Token token) {
    return token.kind() == Kind.STRING
        || (token.isName() && !TokenStream.isReservedKeyword(token))
        || token.matchesText("on")
        || token.matchesText("true")
        || token.matchesText("false");
  }

  private String parseName() {
    var name = new StringBuilder(tokens.parseIdentifier("a parameter name"));
    while (tokens.accept(".")) {
      name.append('.').append(tokens.parseIdentifier("a parameter name"));
    }
    return name.toString();
  }

  Sql parseShow() {
    return new SettingCommand.Show(parseNameOrAll());
  }

  Sql parseReset() {
    return new SettingCommand.Reset(parseNameOrAll());
  }

  /** Returns null for ALL. */
  private @Nullable String parseNameOrAll() {
    if (tokens.accept("time", "zone")) {
      return Setting.TIME_ZONE.label();
    }
    if (tokens.accept("transaction", "isolation", "level")) {
      return Setting.TRANSACTION_ISOLATION.label();
    }
    if (tokens.accept("session", "authorization")) {
      return Setting.SESSION_AUTHORIZATION.label();
    }
    return tokens.accept("all") ? null : parseName();
  }

  Sql parseAlterSystem() {
    if (tokens.accept("reset")) {
      return new SettingCommand.AlterSystem(
          tokens.accept("all") ? null : new Assignment(parseName(), null));
    }
    tokens.expect("set");
    return new SettingCommand.AlterSystem(parseAssignment());
  }
}

package walsim.sql;

import static walsim.sql.SqlErrors.createUnsupportedError;

import java.util.List;
import java.util.Set;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.sql.Expression.TypeName;
import walsim.sql.Token.Kind;

/** Parses type names, and translates those of the SQL standard to the names in pg_type. */
final class TypeNameParser {
  private static final int FLOAT4_PRECISION_BITS = 24;
  private static final int FLOAT8_PRECISION_BITS = 53;
  private static final Set<String> INTERVAL_FIELDS =
      Set.of("year", "month", "day", "hour", "minute", "second");

  private TypeNameParser() {}

  static QualifiedName parseQualifiedName(TokenStream tokens, String description) {
    String first = tokens.parseIdentifier(description);
    if (!tokens.accept(".")) {
      return new QualifiedName(null, first);
    }
    var name = new QualifiedName(first, tokens.parseLabel(description));
    if (tokens.peek().matchesText(".")) {
      throw createUnsupportedError("a database name in " + description);
    }
    return name;
  }

  /** Parses the type of a cast. */
  static TypeName parseTypeName(TokenStream tokens) {
    boolean isKeyword = tokens.peek().kind() == Kind.WORD && !tokens.peek(1).matchesText(".");
    boolean isUnquotedBit = isKeyword && tokens.peek().matchesText("bit");
    boolean isUnquotedChar =
        isKeyword && (tokens.peek().matchesText("char") || tokens.peek().matchesText("character"));
    TypeName type = parseLiteralTypeName(tokens);
    boolean array = false;
    while (tokens.accept("[", "]")) {
      array = true;
    }
    // A cast to the fixed-length types means length 1 by default, but a typed literal does not.
    boolean hasLengthOne =
        type.modifiers().isEmpty()
            && (isUnquotedBit || isUnquotedChar)
            && !type.name().name().startsWith("var");
    return new TypeName(type.name(), hasLengthOne ? List.of(1) : type.modifiers(), array);
  }

  /** Whether a typed literal such as {@code date '2027-01-08'} is next. */
  static boolean isTypedLiteralNext(TokenStream tokens) {
    Token first = tokens.peek();
    Token second = tokens.peek(1);
    if (!first.isName() || TokenStream.isReservedKeyword(first)) {
      return false;
    }
    return second.kind() == Kind.STRING
        || hasModifiersAndString(tokens)
        || (first.matchesText("double") && second.matchesText("precision"))
        || second.matchesText("varying")
        || ((first.matchesText("timestamp") || first.matchesText("time"))
            && (second.matchesText("with") || second.matchesText("without")));
  }

  /** Whether the next name is followed by {@code (n) 'text'} or {@code (n, m) 'text'}. */
  private static boolean hasModifiersAndString(TokenStream tokens) {
    int end = tokens.peek(3).matchesText(",") ? 5 : 3;
    return tokens.peek(1).matchesText("(")
        && tokens.peek(2).isInteger()
        && tokens.peek(end).matchesText(")")
        && tokens.peek(end + 1).kind() == Kind.STRING;
  }

  static TypeName parseLiteralTypeName(TokenStream tokens) {
    boolean isKeyword = tokens.peek().kind() == Kind.WORD;
    QualifiedName name = parseQualifiedName(tokens, "a type name");
    if (!isKeyword || name.schema() != null) {
      return new TypeName(name, parseModifiers(tokens), false);
    }
    String catalogName =
        switch (name.name()) {
          case "smallint" -> "int2";
          case "int", "integer" -> "int4";
          case "bigint" -> "int8";
          case "real" -> "float4";
          case "float" -> parseFloatPrecision(tokens);
          case "double" -> tokens.accept("precision") ? "float8" : name.name();
          case "dec", "decimal" -> "numeric";
          case "boolean" -> "bool";
          case "char", "character" -> tokens.accept("varying") ? "varchar" : "bpchar";
          case "bit" -> tokens.accept("varying") ? "varbit" : "bit";
          default -> name.name();
        };
    List<Integer> modifiers = parseModifiers(tokens);
    if (catalogName.equals("interval")) {
      rejectIntervalFields(tokens);
    } else if ((catalogName.equals("timestamp") || catalogName.equals("time"))
        && !tokens.accept("without", "time", "zone")
        && tokens.accept("with", "time", "zone")) {
      catalogName += "tz";
    }
    return new TypeName(new QualifiedName(null, catalogName), modifiers, false);
  }

  static void rejectIntervalFields(TokenStream tokens) {
    if (tokens.peek().kind() == Kind.WORD && INTERVAL_FIELDS.contains(tokens.peek().value())) {
      throw createUnsupportedError("interval fields", "write the unit inside the string");
    }
  }

  private static String parseFloatPrecision(TokenStream tokens) {
    List<Integer> modifiers = parseModifiers(tokens);
    int bitCount = modifiers.isEmpty() ? FLOAT8_PRECISION_BITS : modifiers.getFirst();
    if (modifiers.size() > 1 || bitCount < 1 || bitCount > FLOAT8_PRECISION_BITS) {
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE, "the precision of a float must be from 1 to 53 bits");
    }
    return bitCount <= FLOAT4_PRECISION_BITS ? "float4" : "float8";
  }

  static List<Integer> parseModifiers(TokenStream tokens) {
    if (!tokens.accept("(")) {
      return List.of();
    }
    List<Integer> modifiers = tokens.parseCommaSeparatedList(() -> parseModifier(tokens));
    tokens.expect(")");
    return modifiers;
  }

  private static int parseModifier(TokenStream tokens) {
    if (tokens.accept("-")) {
      throw createUnsupportedError("negative type modifiers");
    }
    return tokens.parseRowCount();
  }
}

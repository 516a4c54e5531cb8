package walsim.sql.system;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import walsim.engine.Session;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.ObjectNames;
import walsim.sql.QuotedNames;
import walsim.sql.SqlErrors;
import walsim.sql.executor.RelationInfo;

/** The input and output of regclass in one session. Only for the session's thread. */
record RelationNames(Session session) implements ObjectNames {
  /** Holds the pattern, which most sessions do not need. */
  private static final class Syntax {
    private static final String IDENTIFIER = "\\s*+(\"(?:[^\"]++|\"\")++\"|[^\\s.\"]++)\\s*+";
    static final Pattern QUALIFIED_NAME =
        Pattern.compile("(?:" + IDENTIFIER + "\\.)?" + IDENTIFIER);
  }

  private static final int MAX_TEXT_LENGTH = 1000;

  @Override
  public @Nullable String findName(DataType aliasType, int oid) {
    if (aliasType.name().equals("regclass")) {
      for (RelationInfo relation : RelationInfo.listAll(session.getCatalog())) {
        if (relation.oid() == oid) {
          return QuotedNames.formatName(relation.name());
        }
      }
      return Integer.toUnsignedString(oid);
    }
    DataType type = aliasType.name().equals("regtype") ? DataTypes.findBuiltIn(oid) : null;
    return type == null ? null : type.name();
  }

  @Override
  public @Nullable Integer findOid(DataType aliasType, String text) {
    if (!aliasType.name().equals("regclass")) {
      return null;
    }
    Matcher parts = parseName(text);
    Integer oid = findRelation(parts);
    if (oid == null && unquote(parts.group(2)).startsWith("pg_")) {
      throw SqlErrors.createUnsupportedError("the OIDs of system relations");
    }
    if (oid == null) {
      String schemaPrefix = parts.group(1) == null ? "" : unquote(parts.group(1)) + ".";
      throw new SqlException(
          SqlState.UNDEFINED_TABLE,
          "relation \"" + schemaPrefix + unquote(parts.group(2)) + "\" does not exist");
    }
    return oid;
  }

  /** Returns the OID of the relation that {@code text} names, or null (to_regclass). */
  @Nullable Integer findRelation(String text) {
    return findRelation(parseName(text));
  }

  private @Nullable Integer findRelation(Matcher parts) {
    String schema = parts.group(1) == null ? RelationInfo.PUBLIC_SCHEMA : unquote(parts.group(1));
    String name = unquote(parts.group(2));
    for (RelationInfo relation : RelationInfo.listAll(session.getCatalog())) {
      if (relation.name().equals(name) && relation.schema().equals(schema)) {
        return relation.oid();
      }
    }
    return null;
  }

  private static Matcher parseName(String text) {
    Matcher parts = Syntax.QUALIFIED_NAME.matcher(text);
    if (text.length() > MAX_TEXT_LENGTH || !parts.matches()) {
      throw new SqlException(SqlState.INVALID_NAME, "invalid name syntax");
    }
    return parts;
  }

  private static String unquote(String identifier) {
    return identifier.startsWith("\"")
        ? identifier.substring(1, identifier.length() - 1).replace("\"\"", "\"")
        : identifier.toLowerCase(Locale.ROOT);
  }
}

package walsim.sql;

/** Quotes string literals and identifiers for use in SQL text. */
public final class Quoting {
  private Quoting() {}

  public static String quoteLiteral(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  public static String quoteIdentifier(String name) {
    return "\"" + name.replace("\"", "\"\"") + "\"";
  }
}

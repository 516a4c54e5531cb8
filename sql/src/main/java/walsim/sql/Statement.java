package walsim.sql;

import static java.util.Objects.requireNonNull;

import java.util.Set;
import java.util.StringJoiner;

/** The source text of one statement, without the semicolon, and its parse tree. */
public record Statement(String text, Sql sql) {
  /** The key column by which a scenario's queries are ordered without ORDER BY. */
  public static final String ID_COLUMN = "id";

  /**
   * Returns the text with the {@linkplain Sql.Select#hasImplicitOrder implicit order} as an ORDER
   * BY, so that PostgreSQL returns the same order.
   *
   * @param idKeyTables the names of the tables whose primary key is {@link #ID_COLUMN}
   */
  public String toTextWithOrderBy(Set<String> idKeyTables) {
    Sql query = sql instanceof Sql.DeclareCursor declare ? declare.select() : sql;
    if (!(query instanceof Sql.Select select) || !select.hasImplicitOrder()) {
      return text;
    }
    String table = requireNonNull(select.query().findTable()).name().name();
    var keys = new StringJoiner(", ");
    if (idKeyTables.contains(table)) {
      keys.add(ID_COLUMN);
    } else if (select.sortsByResultColumns()) {
      for (int position = 1; position <= select.query().targets().size(); position++) {
        keys.add(String.valueOf(position));
      }
    } else {
      return text;
    }
    int offset = findLimitOffset();
    return text.substring(0, offset) + " order by " + keys + " " + text.substring(offset);
  }

  /** Returns the offset of the outermost query's LIMIT, OFFSET or FETCH, or else of its end. */
  private int findLimitOffset() {
    int depth = 0;
    for (Token token : Tokenizer.tokenize(new SqlSource(text, _ -> ""))) {
      depth += token.matchesText("(") ? 1 : token.matchesText(")") ? -1 : 0;
      if (depth == 0
          && (token.matchesText("limit")
              || token.matchesText("offset")
              || token.matchesText("fetch"))) {
        return token.start();
      }
    }
    return text.length();
  }
}

package walsim.sql.system;

import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/** The regular expression that psql derives from a name pattern. The cost of a match is bounded. */
final class NamePattern {
  private static final int MAX_LENGTH = 256;
  private static final int MAX_READS_PER_MATCH = 100_000;

  /** A name that counts the characters that a matcher reads. */
  private static final class MeteredName implements CharSequence {
    private final String name;
    private int readCount;

    MeteredName(String name) {
      this.name = name;
    }

    @Override
    public char charAt(int index) {
      if (++readCount > MAX_READS_PER_MATCH) {
        throw createError("regular expression is too complex");
      }
      return name.charAt(index);
    }

    @Override
    public int length() {
      return name.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return name.subSequence(start, end);
    }

    @Override
    public String toString() {
      return name;
    }
  }

  private final Pattern pattern;

  /** {@code literal} is the SQL string literal, with its quotes and perhaps the prefix E. */
  NamePattern(String literal) {
    String text =
        literal.substring(literal.indexOf('\'') + 1, literal.length() - 1).replace("''", "'");
    if (literal.startsWith("E")) {
      text = text.replace("\\\\", "\\");
    }
    // A repeated group of alternatives that match nothing would backtrack without any read.
    if (text.length() > MAX_LENGTH
        || text.chars().filter(c -> "(|".indexOf(c) >= 0).count() > 16
        || text.contains("{")) {
      throw createError("regular expression is too complex");
    }
    try {
      pattern = Pattern.compile(text, Pattern.DOTALL);
    } catch (PatternSyntaxException error) {
      throw createError(error.getDescription());
    }
  }

  boolean matchesName(String name) {
    return pattern.matcher(new MeteredName(name)).find();
  }

  private static SqlException createError(String cause) {
    return new SqlException(
        SqlState.INVALID_REGULAR_EXPRESSION, "invalid regular expression: " + cause);
  }
}

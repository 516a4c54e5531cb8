package walsim.postgres.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.Set;
import java.util.regex.Pattern;
import walsim.server.output.TerminalEscaper;

/** Quotes text for bash, in the most readable form about which shellcheck does not warn. */
final class ShellWords {
  /** Stands for the shell's variable {@code i}. No argument of a program can contain it. */
  static final char COUNTER = '\0';

  private static final Pattern PLAIN_WORD = Pattern.compile("[\\w./=-]+");
  private static final Pattern SPECIAL_IN_SINGLE_QUOTES = Pattern.compile("['$`\0]|\\\\\\z");
  private static final Set<String> KEYWORDS = Set.of("do", "done", "esac", "fi", "then");

  private ShellWords() {}

  /** Returns one word whose value is {@code text}, with {@code $i} for each {@link #COUNTER}. */
  static String quoteWord(String text) {
    if (PLAIN_WORD.matcher(text).matches() && !KEYWORDS.contains(text) && !text.startsWith("=")) {
      return text;
    }
    if (text.codePoints().anyMatch(ShellWords::requiresHexEscape) || text.startsWith("~")) {
      return quoteWithHexEscapes(text);
    }
    if (SPECIAL_IN_SINGLE_QUOTES.matcher(text).find()) {
      return '"' + text.replaceAll("[\"$`\\\\]", "\\\\$0").replace("\0", "${i}") + '"';
    }
    return "'" + text + "'";
  }

  /** shellcheck takes typographic quotes for mistakes. */
  private static boolean requiresHexEscape(int codePoint) {
    return codePoint != '\n'
        && codePoint != COUNTER
        && (TerminalEscaper.requiresEscape(codePoint) || "‘’“”″‶".indexOf(codePoint) >= 0);
  }

  private static String quoteWithHexEscapes(String text) {
    var word = new StringBuilder("$'");
    text.codePoints()
        .forEach(codePoint -> {
          String character = Character.toString(codePoint);
          if (codePoint == COUNTER) {
            word.append("'\"$i\"$'");
          } else if (requiresHexEscape(codePoint) || "'\\\n~".contains(character)) {
            word.append(HexFormat.of().withPrefix("\\x").formatHex(character.getBytes(UTF_8)));
          } else {
            word.append(character);
          }
        });
    return word.append('\'').toString();
  }

  /** Returns {@code text} on one line and without control characters, for a comment. */
  static String formatCommentText(String text) {
    return TerminalEscaper.escapeText(text.strip().replaceAll("\\s+", " "));
  }
}

package walsim.postgres;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A release of PostgreSQL. A development or beta build has the minor version 0. */
public record PostgresRelease(int major, int minor) {
  private static final Pattern VERSION_LINE =
      Pattern.compile("\\(PostgreSQL\\) (\\d{1,3})(?!\\d)(?:\\.(\\d{1,3}))?");

  /** Parses the output of {@code postgres --version}. */
  static Optional<PostgresRelease> parse(String output) {
    Matcher matcher = VERSION_LINE.matcher(output);
    if (!matcher.find()) {
      return Optional.empty();
    }
    String minor = matcher.group(2);
    return Optional.of(
        new PostgresRelease(
            Integer.parseInt(matcher.group(1)), minor == null ? 0 : Integer.parseInt(minor)));
  }

  @Override
  public String toString() {
    return major + "." + minor;
  }
}

package walsim.wal.time;

import java.util.regex.MatchResult;

/** Reads the numeric fields of a matched date, time or UTC offset. */
public final class RegexGroups {
  private RegexGroups() {}

  /** Returns the decimal value of {@code group}, or 0 if the group did not match. */
  public static int parseGroup(MatchResult match, int group) {
    String digits = match.group(group);
    return digits == null ? 0 : Integer.parseInt(digits);
  }
}

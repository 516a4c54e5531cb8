package walsim.analysis.cancellation;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import walsim.analysis.serverlog.LogEntry;

/** The messages of a standby's log that concern recovery conflicts. */
enum LogMessageType {
  CANCELLATION("ERROR", "canceling statement due to conflict with recovery(?: at character \\d+)?"),
  TERMINATION(
      "FATAL", "terminating connection due to conflict with recovery(?: at character \\d+)?"),
  /** A recovery conflict only if the startup process is in the cycle. */
  DEADLOCK("ERROR", "deadlock detected(?: at character \\d+)?"),
  WAIT_START("LOG", "recovery still waiting after (\\d{1,9})\\.\\d+ ms: recovery conflict on (.+)"),
  WAIT_END("LOG", "recovery finished waiting after .*"),
  SLOT_RELEASE("LOG", "terminating process (\\d+) to release replication slot \".*\""),
  SLOT_INVALIDATION("LOG", "invalidating obsolete replication slot \"(.*)\""),
  CONSISTENCY("LOG", "consistent recovery state reached at (\\p{XDigit}{1,8}/\\p{XDigit}{1,8})"),
  DELAY_CHANGE("LOG", "parameter \"max_standby_streaming_delay\" changed to \"(.*)\""),
  FEEDBACK_CHANGE("LOG", "parameter \"hot_standby_feedback\" changed to \"(.*)\""),
  RESET("LOG", "parameter \"(max_standby_streaming_delay|hot_standby_feedback)\" removed from .*");

  static final String CONFLICT_FRAGMENT = "due to conflict with recovery";

  /** Each message contains one of these. */
  private static final List<String> FRAGMENTS =
      List.of("recovery", "deadlock detected", "replication slot", "_standby_");

  private final String severity;
  private final Pattern pattern;

  LogMessageType(String severity, String regex) {
    this.severity = severity;
    this.pattern = Pattern.compile(regex);
  }

  static boolean mayMatch(String text) {
    for (String fragment : FRAGMENTS) {
      if (text.contains(fragment)) {
        return true;
      }
    }
    return false;
  }

  /** Whether {@code message} begins as that of a cancellation or a termination does. */
  static boolean beginsWithConflict(String message) {
    return CANCELLATION.pattern.matcher(message).lookingAt()
        || TERMINATION.pattern.matcher(message).lookingAt();
  }

  /** Returns the groups of the message, or null if {@code entry} is not of this type. */
  @Nullable Matcher matchEntry(LogEntry entry) {
    if (!entry.severity().equals(severity)) {
      return null;
    }
    Matcher matcher = pattern.matcher(entry.message());
    return matcher.matches() ? matcher : null;
  }
}

package walsim.analysis.serverlog;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * When and in which session an entry was logged. A field that the log lacks is empty.
 *
 * @param time as in the log; only a traditional syslog header's begins with the month's name
 * @param sessionStart the start of the session, rounded down to a second
 */
public record LogOrigin(
    String time, String sessionStart, String pid, String user, String database) {
  private static final String CLOCK = "\\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,9})?";
  private static final String OFFSET = "[+-]\\d\\d(?::?\\d\\d)?";
  static final String ISO_TIME = "\\d{4}-\\d\\d-\\d\\dT" + CLOCK + "(?:Z|" + OFFSET + ")?";

  /** The escapes %m, %t and %s. */
  private static final Pattern SERVER_TIME =
      Pattern.compile(
          "\\d{4}-\\d\\d-\\d\\d " + CLOCK + "(?: ?" + OFFSET + "| [A-Z][A-Za-z]{1,4}\\b)?");

  /** The escape %n. */
  private static final Pattern EPOCH_TIME = Pattern.compile("\\b(\\d{10})\\.(\\d{3})\\b");

  /** The time that a container runtime puts before each line. */
  private static final Pattern COLLECTOR_TIME = Pattern.compile("(" + ISO_TIME + ")");

  /** The escape %c: the session's start and the pid, in hexadecimal. */
  private static final Pattern SESSION_ID =
      Pattern.compile("(?<![.\\w])([0-9a-f]{8})\\.([0-9a-f]{1,6})(?![.\\w])");

  private static final Pattern PID = Pattern.compile("(?:\\[|\\bpid[=:])(\\d{1,10})(?:[], ]|$)");
  private static final Pattern USER = Pattern.compile("\\b(?:user|usr)=([^\\s,]*)");
  private static final Pattern DATABASE = Pattern.compile("\\b(?:db|dbname|database)=([^\\s,]*)");

  /** The escapes %u@%d. A user's name may contain an at sign, and a database's a space. */
  private static final Pattern USER_AT_DATABASE =
      Pattern.compile("(?<![^\\s:\\[(])([^\\s:\\[\\]()]+)@([^@:,\\[\\]()=]+(?= $)|[^\\s@:,\\])]+)");

  /**
   * Finds the fields in the output of a log_line_prefix whose format is not known.
   *
   * @param syslogTime the time of the syslog header, or empty; like {@code syslogPid}, it applies
   *     if the prefix has none
   */
  static LogOrigin parsePrefix(String prefix, String syslogTime, String syslogPid) {
    List<String> times = new ArrayList<>();
    for (Matcher matcher = SERVER_TIME.matcher(prefix); matcher.find(); ) {
      times.add(matcher.group());
    }
    String time = times.isEmpty() ? findOtherTime(prefix, syslogTime) : Collections.max(times);
    String sessionStart = times.size() > 1 ? Collections.min(times) : "";
    String pid = syslogPid.isEmpty() ? findGroup(PID, prefix, 1) : syslogPid;
    Matcher sessionId = SESSION_ID.matcher(prefix);
    if (sessionId.find()) {
      sessionStart = Instant.ofEpochSecond(Long.parseLong(sessionId.group(1), 16)).toString();
      pid = Integer.toString(Integer.parseInt(sessionId.group(2), 16));
    }
    String database = findGroup(DATABASE, prefix, 1);
    return database.isEmpty()
        ? new LogOrigin(
            time,
            sessionStart,
            pid,
            findGroup(USER_AT_DATABASE, prefix, 1),
            findGroup(USER_AT_DATABASE, prefix, 2))
        : new LogOrigin(time, sessionStart, pid, findGroup(USER, prefix, 1), database);
  }

  private static String findOtherTime(String prefix, String syslogTime) {
    Matcher epoch = EPOCH_TIME.matcher(prefix);
    if (epoch.find()) {
      return Instant.ofEpochSecond(Long.parseLong(epoch.group(1)))
              .toString()
              .replace("Z", "." + epoch.group(2))
          + "Z";
    }
    return syslogTime.isEmpty() ? findGroup(COLLECTOR_TIME, prefix, 1) : syslogTime;
  }

  private static String findGroup(Pattern pattern, String text, int group) {
    Matcher matcher = pattern.matcher(text);
    return matcher.find() ? matcher.group(group) : "";
  }
}

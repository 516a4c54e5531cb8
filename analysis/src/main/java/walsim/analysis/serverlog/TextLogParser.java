package walsim.analysis.serverlog;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Assembles entries from the lines of stderr or syslog output. Each field has a line with the
 * prefix and a label such as {@code DETAIL:}, and its further lines begin with a tab. Syslog
 * interleaves the lines of processes, so one entry may be incomplete for each pid.
 */
final class TextLogParser {
  private static final int MAX_PREFIX_LENGTH = 1024;
  private static final int MAX_OPEN_ENTRIES = 1000;
  private static final Set<String> SEVERITIES =
      Set.of("DEBUG", "LOG", "INFO", "NOTICE", "WARNING", "ERROR", "FATAL", "PANIC");
  private static final Set<String> FIELD_LABELS =
      Set.of("DETAIL", "HINT", "QUERY", "CONTEXT", "LOCATION", "BACKTRACE", "STATEMENT");

  /** RFC 3164 and rsyslog's file formats, then the sequence and chunk numbers of write_syslog. */
  private static final Pattern SYSLOG_HEADER =
      Pattern.compile(
          "(?:<\\d{1,3}>)?(?<time>[A-Z][a-z]{2} [ \\d]\\d \\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,9})?|"
              + LogOrigin.ISO_TIME
              + ") (?:\\S{1,255} )?[^\\s\\[]{1,255}\\[(?<pid>\\d{1,10})]: ?"
              + "(?:\\[\\d{1,19}(?:-(?<chunk>\\d{1,9}))?] )?");

  /** What log_error_verbosity = verbose puts before a message. */
  private static final Pattern SQL_STATE = Pattern.compile("([0-9A-Z]{5}): ");

  private static final class OpenEntry {
    final long line;
    final LogOrigin origin;
    final String severity;
    final Map<String, StringBuilder> fieldsByLabel = new HashMap<>();
    StringBuilder currentField = new StringBuilder();

    OpenEntry(long line, LogOrigin origin, String severity) {
      this.line = line;
      this.origin = origin;
      this.severity = severity;
    }

    void beginField(String label, String text) {
      currentField = new StringBuilder();
      fieldsByLabel.putIfAbsent(label, currentField);
      appendText(text);
    }

    void appendText(String text) {
      int room = LogEntry.MAX_FIELD_LENGTH - currentField.length();
      currentField.append(text, 0, Math.min(room, text.length()));
    }

    String getField(String label) {
      return fieldsByLabel.getOrDefault(label, new StringBuilder()).toString().strip();
    }
  }

  private final Path file;
  private final LogListener listener;
  private final Matcher syslogHeader = SYSLOG_HEADER.matcher("");

  /** The key is the pid of the syslog header, or empty for stderr. */
  private final Map<String, OpenEntry> openEntriesByPid = new LinkedHashMap<>();

  TextLogParser(Path file, LogListener listener) {
    this.file = file;
    this.listener = listener;
  }

  /** Returns whether {@code line} begins an entry. */
  boolean parseLine(String line, long lineNumber) {
    if (!syslogHeader.reset(line).lookingAt()) {
      return parseText(line, lineNumber, "", "", true);
    }
    String chunk = syslogHeader.group("chunk");
    return parseText(
        line.substring(syslogHeader.end()).replace("#011", "\t").replace("#015", ""),
        lineNumber,
        syslogHeader.group("time"),
        syslogHeader.group("pid"),
        chunk == null || chunk.equals("1"));
  }

  private boolean parseText(
      String text, long lineNumber, String syslogTime, String pid, boolean mayBeginEntry) {
    OpenEntry entry = openEntriesByPid.get(pid);
    boolean isIndented = text.startsWith("\t") || text.startsWith("        ");
    String label = null;
    int colon = -1;
    while (!isIndented && label == null && (colon = text.indexOf(": ", colon + 1)) >= 0) {
      label = colon > MAX_PREFIX_LENGTH ? null : findLabelBefore(text, colon);
    }
    boolean isSeverity = label != null && SEVERITIES.contains(label);
    if (label == null || (isSeverity && !mayBeginEntry)) {
      if (!isIndented && mayBeginEntry) {
        listener.onUnrecognizedLine(file, lineNumber, text);
      } else if (entry != null) {
        // Syslog splits a long line into chunks, which are not indented.
        entry.appendText(isIndented ? "\n" + text.substring(1) : text);
      }
      return false;
    }
    String content = text.substring(colon + 1).stripLeading();
    if (isSeverity) {
      closeEntry(pid);
      if (listener.isRelevant(label, content)) {
        String prefix = text.substring(0, colon - label.length());
        entry = new OpenEntry(lineNumber, LogOrigin.parsePrefix(prefix, syslogTime, pid), label);
        entry.beginField(label, content);
        openEntry(pid, entry);
      }
    } else if (entry != null) {
      entry.beginField(label, content);
    }
    return isSeverity;
  }

  /** A prefix need not end with a separator, so a label may directly follow other letters. */
  private static @Nullable String findLabelBefore(String text, int colon) {
    int start = colon;
    while (start > 0 && colon - start < 9 && Character.isUpperCase(text.charAt(start - 1))) {
      start--;
    }
    for (; start < colon; start++) {
      String word = text.substring(start, colon);
      if (SEVERITIES.contains(word) || FIELD_LABELS.contains(word)) {
        return word;
      }
    }
    return null;
  }

  private void openEntry(String pid, OpenEntry entry) {
    if (openEntriesByPid.size() == MAX_OPEN_ENTRIES) {
      closeEntry(openEntriesByPid.keySet().iterator().next());
    }
    openEntriesByPid.put(pid, entry);
  }

  private void closeEntry(String pid) {
    OpenEntry entry = openEntriesByPid.remove(pid);
    if (entry == null) {
      return;
    }
    String message = entry.getField(entry.severity);
    Matcher sqlState = SQL_STATE.matcher(message);
    boolean hasSqlState = sqlState.lookingAt();
    listener.onEntry(
        new LogEntry(
            file,
            entry.line,
            entry.origin,
            entry.severity,
            hasSqlState ? sqlState.group(1) : "",
            hasSqlState ? message.substring(sqlState.end()) : message,
            entry.getField("DETAIL"),
            entry.getField("CONTEXT"),
            entry.getField("STATEMENT")));
  }

  /** Must be called after the last line. */
  void closeEntries() {
    while (!openEntriesByPid.isEmpty()) {
      closeEntry(openEntriesByPid.keySet().iterator().next());
    }
  }
}

package walsim.analysis.serverlog;

import java.nio.file.Path;

/** Selects and receives the entries of a log. */
public interface LogListener {
  /**
   * Whether to parse an entry. {@code text} contains at least the first line of its message, and
   * for csvlog and jsonlog its other fields too; {@code severity} is empty for those.
   */
  boolean isRelevant(String severity, String text);

  /** Receives a relevant entry. The entries of different syslog processes may be out of order. */
  void onEntry(LogEntry entry);

  /** Receives text that is not part of any entry, or a relevant entry that is malformed. */
  void onUnrecognizedLine(Path file, long line, String text);

  /** Receives an estimate of the fraction of {@code file} that has been read. */
  void onProgress(Path file, double fraction);
}

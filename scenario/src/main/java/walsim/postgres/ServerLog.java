package walsim.postgres;

import java.util.Optional;
import java.util.regex.Pattern;
import walsim.engine.error.SqlState;
import walsim.scenario.Outcome;

/**
 * A server's log since its last start. It is the only source of state while a standby does not
 * accept connections. The startup process logs each event before it reports that event's LSN.
 */
final class ServerLog {
  /** The log_line_prefix: the backend type and the SQLSTATE. */
  static final String LINE_PREFIX = "%b|%e|";

  /** The log level at which a standby reports that recovery snapshots are enabled. */
  static final String MIN_MESSAGE_LEVEL = "debug1";

  /** The message with which a server starts again after the crash of one of its processes. */
  static final String CRASH_RESTART = "all server processes terminated; reinitializing";

  private static final Pattern STREAMING =
      Pattern.compile("(?:started streaming WAL|restarted WAL streaming) .* on timeline (\\d+)");

  /** Matches the timeline errors after which PostgreSQL retries indefinitely. */
  private static final Pattern TIMELINE_ERROR =
      Pattern.compile(
          ": {2}(new timeline \\d+ (?:forked off|is not a child).*"
              + "|highest timeline \\d+ of the primary is behind.*)");

  private static final Pattern FATAL_MESSAGE =
      Pattern.compile(
          "(?m)^(?!(?:dead-end )?client backend|walreceiver|walsender|logical replication|not initialized).*?(?:FATAL|PANIC): {2}(.*)");

  private static final Pattern WORKER_ERROR =
      Pattern.compile("(?m)^logical replication [a-z ]*worker\\|(\\w{5})\\|ERROR: {2}(.*)");

  private final String wholeText;
  private final String text;

  // The driver asks for these two on every poll.
  private final boolean isAcceptingConnections;
  private final Optional<String> timelineError;

  /** Ignores the part of {@code wholeText} before the last {@link #CRASH_RESTART}. */
  ServerLog(String wholeText) {
    this.wholeText = wholeText;
    this.text =
        wholeText.substring(
            wholeText.contains(CRASH_RESTART) ? wholeText.lastIndexOf(CRASH_RESTART) : 0);
    this.isAcceptingConnections =
        isAcceptingWrites() || text.contains("ready to accept read-only connections");
    this.timelineError =
        // A promotion ends the retries.
        (text.contains("new timeline ") || text.contains("highest timeline "))
                && !text.contains("received promote request")
            ? findFirstMatch(TIMELINE_ERROR)
            : Optional.empty();
  }

  /** Returns the timeline that the standby sought, in a result of {@link #findTimelineError}. */
  static int parseTargetTimeline(String timelineError) {
    return Integer.parseInt(
        timelineError.replaceFirst(".*?(?:new|recovery) timeline (\\d+).*", "$1"));
  }

  boolean isParsedFrom(String otherText) {
    return wholeText.equals(otherText);
  }

  String text() {
    return text;
  }

  /**
   * Returns the first non-transient error of a replication worker after the character offset {@code
   * offset}. A worker logs all of its publisher's errors with SQLSTATE class 08.
   */
  Optional<Outcome.Failure> findWorkerErrorAfter(int offset) {
    return WORKER_ERROR
        .matcher(text.substring(Math.min(offset, text.length())))
        .results()
        .map(match ->
            new Outcome.Failure(
                inferSqlState(match.group(1), match.group(2)), match.group(2), "", false))
        .filter(failure -> !failure.state().matches("08.*|57.*|55006|40P01"))
        .findFirst();
  }

  private static String inferSqlState(String logged, String message) {
    if (logged.startsWith("08") && message.endsWith("does not exist")) {
      return SqlState.UNDEFINED_OBJECT.code();
    }
    return message.endsWith("all replication slots are in use")
        ? SqlState.CONFIGURATION_LIMIT_EXCEEDED.code()
        : logged;
  }

  boolean isAcceptingWrites() {
    return text.contains("database system is ready to accept connections");
  }

  boolean isAcceptingConnections() {
    return isAcceptingConnections;
  }

  boolean hasRestored(String fileName) {
    return text.contains("restored log file \"" + fileName + "\"");
  }

  boolean isShuttingDownAtTarget() {
    return text.contains("shutdown at recovery target");
  }

  boolean isConsistent() {
    return text.contains("consistent recovery state reached");
  }

  /** Whether hot standby is ready, but the postmaster does not yet accept connections. */
  boolean isAboutToAcceptConnections() {
    return !isAcceptingConnections()
        && isConsistent()
        && text.contains("recovery snapshots are now enabled");
  }

  /**
   * Whether a connection to the upstream failed. A standby first connects after it has replayed its
   * local WAL.
   */
  boolean hasUpstreamConnectionFailed() {
    return text.contains("could not connect to the primary server");
  }

  /** Whether the upstream has refused the standby's slot, or lacks the WAL that it needs. */
  boolean hasStreamingFailed() {
    return hasStreamingFailedAfter(0);
  }

  /** Does {@link #hasStreamingFailed} for the text after the character offset {@code offset}. */
  boolean hasStreamingFailedAfter(int offset) {
    return text.indexOf("could not start WAL streaming", offset) >= 0
        || text.indexOf("has already been removed", offset) >= 0
        || text.indexOf("of the primary is behind recovery timeline", offset) >= 0;
  }

  /** Whether the upstream has removed the WAL that the standby needs. */
  boolean lacksWal() {
    return text.contains("has already been removed") && text.contains("could not receive data");
  }

  boolean hasPanicked() {
    return text.contains("|PANIC:  ") || text.contains(") was terminated by signal");
  }

  /** Returns the timeline that the WAL receiver last requested, or 0. */
  int findStreamedTimeline() {
    return STREAMING
        .matcher(text)
        .results()
        .mapToInt(match -> Integer.parseInt(match.group(1)))
        .reduce(0, (_, later) -> later);
  }

  /** Returns the message that says why the standby cannot follow its upstream's timeline. */
  Optional<String> findTimelineError() {
    return timelineError;
  }

  /** Whether the server's WAL has diverged from the timeline that it was to follow. */
  boolean hasRefusedUpstream() {
    return timelineError.isPresent()
        || text.contains("FATAL:  requested timeline ")
        || text.contains("could not locate a valid checkpoint record");
  }

  /** Returns the FATAL or PANIC message that terminated the server. */
  Optional<String> findFatalMessage() {
    return findFirstMatch(FATAL_MESSAGE);
  }

  private Optional<String> findFirstMatch(Pattern pattern) {
    return pattern.matcher(text).results().findFirst().map(match -> match.group(1));
  }
}

package walsim.analysis.cancellation;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.ObjDoubleConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import walsim.analysis.forecast.Interval;
import walsim.analysis.serverlog.LogEntry;
import walsim.analysis.serverlog.LogListener;
import walsim.analysis.serverlog.ServerLogReader;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.record.XlogRecords;
import walsim.wal.time.TimestampParser;

/** Collects the entries that concern recovery conflicts from log files, in the order of time. */
final class ConflictLogEntries implements LogListener {
  /** {@code time} has the bounds that the precision of the timestamp gives. */
  record TimedEntry(LogEntry entry, LogMessageType type, Matcher message, Interval time) {}

  private static final int MAX_ENTRIES = 300_000;
  private static final long MAX_TEXT_LENGTH = 64 << 20;
  private static final long SECOND_NANOS = 1_000_000_000;
  private static final long MAX_TIMESTAMP_MICROS = 3_000_000_000_000_000L;
  private static final String MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec";
  private static final Pattern SYSLOG_TIME = Pattern.compile("([A-Z][a-z]{2}) +(\\d\\d?) (.*)");
  private static final Pattern FRACTION = Pattern.compile(":\\d\\d\\.\\d");

  /** The words "conflict" and "recovery" as the translations of the server's message have them. */
  private static final List<String> TRANSLATED_FRAGMENTS =
      List.of(
          "Konflikt mit der Wiederh",
          "conflicto con la recup",
          "conflit avec la restau",
          "conflitto con il ripr",
          "conflito com a recup",
          "konflikt med återst",
          "konfliktu podczas odzysk",
          "konflik dengan perbaikan",
          "kurtarma işlemi ile çakış",
          "конфликта с процессом восст",
          "конфлікт з процесом відн",
          "აღდგენასთან კონფლიქტის",
          "リカバリで競合",
          "복구 작업 중 충돌",
          "与恢复操作冲突",
          "與復原衝突");

  private final @Nullable ZoneId zone;
  private final ObjDoubleConsumer<Path> progressListener;
  private final List<TimedEntry> entries = new ArrayList<>();

  private long textLength;

  private ConflictLogEntries(@Nullable ZoneId zone, ObjDoubleConsumer<Path> progressListener) {
    this.zone = zone;
    this.progressListener = progressListener;
  }

  /**
   * @param paths log files, or directories of them
   * @param zone the zone of timestamps without one
   */
  static List<TimedEntry> readEntries(
      List<Path> paths, @Nullable ZoneId zone, ObjDoubleConsumer<Path> progressListener) {
    var collector = new ConflictLogEntries(zone, progressListener);
    boolean hasEntry = false;
    for (Path file : paths.stream().flatMap(path -> listFiles(path).stream()).distinct().toList()) {
      hasEntry |= ServerLogReader.readEntries(file, collector);
    }
    if (!hasEntry) {
      throw new InputException(
          paths.getFirst() + " is empty; after a rotation, the entries are in the previous file");
    }
    List<TimedEntry> entries = DuplicateEntryFilter.removeDuplicates(collector.entries);
    entries.sort(
        Comparator.<TimedEntry>comparingLong(timed -> timed.time.lowerBound())
            .thenComparing(timed -> timed.entry.file())
            .thenComparingLong(timed -> timed.entry.line()));
    return entries;
  }

  private static List<Path> listFiles(Path path) {
    if (!Files.isDirectory(path)) {
      return List.of(path);
    }
    List<Path> files =
        FileIo.listDirectory(path).stream().filter(Files::isRegularFile).sorted().toList();
    if (files.isEmpty()) {
      throw new InputException(path + " has no log file");
    }
    return files;
  }

  @Override
  public boolean isRelevant(String severity, String text) {
    return LogMessageType.mayMatch(text) || (!severity.equals("LOG") && isTranslated(text));
  }

  private static boolean isTranslated(String text) {
    for (String fragment : TRANSLATED_FRAGMENTS) {
      if (text.contains(fragment)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void onEntry(LogEntry entry) {
    for (LogMessageType type : LogMessageType.values()) {
      Matcher message = type.matchEntry(entry);
      if (message != null) {
        addEntry(entry, type, message);
        return;
      }
    }
    if (!entry.severity().equals("LOG") && LogMessageType.beginsWithConflict(entry.message())) {
      onUnrecognizedLine(entry.file(), entry.line(), entry.message());
    }
    // An error such as "invalid input syntax" quotes users' text, which proves no translation.
    if (!entry.severity().equals("LOG") && !entry.message().contains("\"")) {
      requireEnglish(entry.formatLocation(), entry.message());
    }
  }

  private void addEntry(LogEntry entry, LogMessageType type, Matcher message) {
    String timeText = entry.origin().time();
    if (timeText.isEmpty()) {
      throw new InputException(
          entry.formatLocation()
              + ": the entry has no timestamp; give the standby's own log, with %m in its"
              + " log_line_prefix");
    }
    long time = parseTime(entry, timeText, zone);

    textLength +=
        entry.message().length()
            + entry.detail().length()
            + entry.context().length()
            + entry.statement().length();
    if (entries.size() == MAX_ENTRIES || textLength > MAX_TEXT_LENGTH) {
      throw new InputException(
          entry.formatLocation()
              + ": the entries about recovery conflicts exceed the limit of "
              + MAX_ENTRIES
              + " entries or "
              + MAX_TEXT_LENGTH
              + " characters; give the log of a shorter period");
    }
    long precision = FRACTION.matcher(timeText).find() ? SECOND_NANOS / 1000 : SECOND_NANOS;
    entries.add(new TimedEntry(entry, type, message, new Interval(time, time + precision)));
  }

  /** Returns a time as in {@link Interval}. */
  static long parseTime(LogEntry entry, String text, @Nullable ZoneId zone) {
    Matcher syslogTime = SYSLOG_TIME.matcher(text);
    long micros;
    try {
      micros =
          TimestampParser.parseTimestamp(
              syslogTime.matches() ? addYear(syslogTime, entry.file()) : text, zone);
    } catch (InputException e) {
      throw new InputException(entry.formatLocation() + ": " + e.getMessage(), e);
    }
    if (micros < 0 || micros > MAX_TIMESTAMP_MICROS) {
      throw new InputException(
          entry.formatLocation() + ": " + text + " is not between the years 2000 and 2095");
    }
    return Interval.toNanos(XlogRecords.toInstant(micros));
  }

  /** Selects the latest year in which the date is not after the file's last modification. */
  private static String addYear(Matcher syslogTime, Path file) {
    Instant modified = FileIo.call(() -> Files.getLastModifiedTime(file)).toInstant();
    LocalDate limit = LocalDate.ofInstant(modified, ZoneOffset.UTC).plusDays(1);
    int month = Math.floorDiv(MONTHS.indexOf(syslogTime.group(1)), 3) + 1;
    int day = Integer.parseInt(syslogTime.group(2));
    boolean isLastYear = month * 100 + day > limit.getMonthValue() * 100 + limit.getDayOfMonth();
    int year = limit.getYear() - (isLastYear ? 1 : 0);
    return String.format(Locale.ROOT, "%d-%02d-%02d %s", year, month, day, syslogTime.group(3));
  }

  /** A cancellation that is not read would make an incomplete answer appear complete. */
  @Override
  public void onUnrecognizedLine(Path file, long line, String text) {
    requireEnglish(file + ", line " + line, text);
    if (text.contains(LogMessageType.CONFLICT_FRAGMENT)) {
      throw new InputException(
          file
              + ", line "
              + line
              + ": a recovery conflict is in an incomplete entry, or not in the stderr, syslog,"
              + " csvlog or jsonlog format; give the file as the server wrote it");
    }
  }

  private static void requireEnglish(String location, String text) {
    if (isTranslated(text)) {
      throw new InputException(
          location + ": the log is not in English; set lc_messages = 'C' on the standby");
    }
  }

  @Override
  public void onProgress(Path file, double fraction) {
    progressListener.accept(file, fraction);
  }
}

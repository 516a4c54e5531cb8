package walsim.explore.trace;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import walsim.check.Violations.Violation;
import walsim.explore.trace.TraceLine.Importance;
import walsim.sim.runtime.SimThread;
import walsim.sim.runtime.ThreadEvent;

/**
 * Summarizes a run in at most {@link #MAX_LINES} lines, from the race of its first preemption to
 * the failed check. Without a preemption, any step can be the cause, so it starts at the first.
 */
public final class TraceFormatter {
  public static final int MAX_LINES = 50;
  private static final int MAX_TEXT_LENGTH = 200;
  private static final Pattern DIGITS = Pattern.compile("\\d+");

  private TraceFormatter() {}

  /** The trace of {@code run} must have the scope {@link TraceRecorder.Scope#ACCESSES}. */
  public static List<String> formatTrace(TracedRun run) {
    Trace trace = run.trace();
    List<TraceEntry> prefix = trace.entries().subList(0, findEndIndex(trace));
    List<TraceEntry> entries = prefix.subList(findStartIndex(prefix), prefix.size());
    Optional<Violation> violation = run.transcript().violations().stream().findFirst();
    var texts = new ArrayList<String>();
    if (!entries.isEmpty()) {
      SimThread failingThread = findFailingThread(trace, entries);
      Set<Integer> involvedAccesses =
          RelevantAccesses.findInvolvedAccesses(entries, failingThread.name());
      violation.ifPresent(each ->
          involvedAccesses.addAll(RelevantAccesses.findNamedChanges(entries, each.message())));
      texts.addAll(
          formatWithinLimit(
              removeRepetitions(TraceLineBuilder.buildLines(trace, entries, involvedAccesses))));
    }
    violation.ifPresent(each -> texts.add("the check " + each.check() + " FAILS"));
    return texts.stream()
        .map(trace.relationNameResolver())
        .map(TraceFormatter::shortenText)
        .toList();
  }

  /** Includes the rest of the statement or the WAL record in which a check failed. */
  private static int findEndIndex(Trace trace) {
    List<TraceEntry> entries = trace.entries();
    int endIndex = (int) entries.stream().filter(trace::isBeforeViolation).count();
    while (endIndex > 0
        && endIndex < entries.size()
        && entries.get(endIndex).thread().equals(entries.get(endIndex - 1).thread())
        && !(entries.get(endIndex).event()
            instanceof TraceEvent.Reported(ThreadEvent.RedoStarted _))) {
      endIndex++;
    }
    return endIndex;
  }

  private static int findStartIndex(List<TraceEntry> entries) {
    int raceStartIndex = 0;
    int firstStatementIndex = -1;
    for (int index = 0; index < entries.size(); index++) {
      TraceEntry entry = entries.get(index);
      if (entry.isPreemption()) {
        return raceStartIndex;
      }
      raceStartIndex = entry.isInRace() ? raceStartIndex : index + 1;
      if (firstStatementIndex < 0 && entry.thread().type() == SimThread.Type.SESSION) {
        firstStatementIndex = index;
      }
    }
    return Math.max(0, firstStatementIndex);
  }

  /** The scenario's runner detects a wrong outcome or a stall after other threads have run. */
  private static SimThread findFailingThread(Trace trace, List<TraceEntry> entries) {
    return entries.reversed().stream()
        .filter(entry ->
            trace.violationSequenceNumber() != Trace.NO_VIOLATION
                || entry.thread().type() == SimThread.Type.SESSION)
        .findFirst()
        .orElse(entries.getLast())
        .thread();
  }

  /** Keeps the first and the last of consecutive lines that differ only in their numbers. */
  private static List<TraceLine> removeRepetitions(List<TraceLine> lines) {
    return IntStream.range(0, lines.size())
        .mapToObj(index ->
            index > 0
                    && index + 1 < lines.size()
                    && isSimilar(lines.get(index), lines.get(index - 1))
                    && isSimilar(lines.get(index), lines.get(index + 1))
                ? lines.get(index).withImportance(Importance.OMITTED)
                : lines.get(index))
        .toList();
  }

  private static boolean isSimilar(TraceLine line, TraceLine other) {
    return removeDigits(line).equals(removeDigits(other));
  }

  private static String removeDigits(TraceLine line) {
    return DIGITS.matcher(line.threadName() + " " + line.text()).replaceAll("");
  }

  /** Omits the lines that are the least important and the farthest from an anchor. */
  private static List<String> formatWithinLimit(List<TraceLine> lines) {
    long[] distances = computeAnchorDistances(lines);
    List<Integer> ranking =
        IntStream.range(0, lines.size())
            .filter(index -> lines.get(index).importance() != Importance.OMITTED)
            .boxed()
            .sorted(
                Comparator.<Integer>comparingLong(
                        index -> distances[index] * lines.get(index).importance().distanceFactor)
                    .thenComparing(Comparator.reverseOrder()))
            .limit(MAX_LINES)
            .toList();
    for (int count = ranking.size(); ; count--) {
      List<String> texts = formatLines(lines, Set.copyOf(ranking.subList(0, count)));
      if (texts.size() < MAX_LINES) {
        return texts;
      }
    }
  }

  /** Counts the lines that are not repetitions. The end of the trace is an anchor too. */
  private static long[] computeAnchorDistances(List<TraceLine> lines) {
    var distances = new long[lines.size()];
    long distance = 0;
    for (int index = lines.size() - 1; index >= 0; index--) {
      distance = advanceDistance(distance, lines.get(index));
      distances[index] = distance;
    }
    distance = lines.size();
    for (int index = 0; index < lines.size(); index++) {
      distance = advanceDistance(distance, lines.get(index));
      distances[index] = Math.min(distances[index], distance);
    }
    return distances;
  }

  private static long advanceDistance(long distance, TraceLine line) {
    return switch (line.importance()) {
      case ANCHOR -> 0;
      case OMITTED -> distance;
      case HIGH, MEDIUM, LOW -> distance + 1;
    };
  }

  /** Groups the lines by thread. A count replaces the omitted ones. */
  private static List<String> formatLines(List<TraceLine> lines, Set<Integer> keptIndexes) {
    var texts = new ArrayList<String>();
    var paragraph = new ArrayList<String>();
    String threadName = "";
    int omittedCount = 0;
    for (int index = 0; index < lines.size(); index++) {
      TraceLine line = lines.get(index);
      if (!keptIndexes.contains(index)) {
        omittedCount++;
        continue;
      }
      boolean isSameThread = line.threadName().equals(threadName);
      if (!isSameThread) {
        flushParagraph(threadName, paragraph, texts);
        threadName = line.threadName();
      }
      if (omittedCount > 0) {
        (isSameThread ? paragraph : texts).add("... " + omittedCount + " more");
        omittedCount = 0;
      }
      paragraph.add(line.text());
    }
    flushParagraph(threadName, paragraph, texts);
    return texts;
  }

  private static void flushParagraph(
      String threadName, List<String> paragraph, List<String> texts) {
    if (paragraph.size() == 1) {
      texts.add(threadName + " " + paragraph.getFirst());
    } else if (!paragraph.isEmpty()) {
      texts.add(threadName);
      paragraph.forEach(text -> texts.add("  " + text));
    }
    paragraph.clear();
  }

  private static String shortenText(String text) {
    String line = text.replaceAll("\\s*\n\\s*", " ");
    return line.codePointCount(0, line.length()) <= MAX_TEXT_LENGTH
        ? line
        : line.substring(0, line.offsetByCodePoints(0, MAX_TEXT_LENGTH - 3)) + "...";
  }
}

package walsim.scenario;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import walsim.check.Violations;
import walsim.server.output.TerminalEscaper;
import walsim.sql.Statement;

/** Formats a transcript as a psql session. Steps other than SQL appear as comments. */
public final class TranscriptText {
  private static final int MIN_FOLDED_ITERATIONS = 4;
  private static final String RACE_MARGIN = "  | ";

  /**
   * The lines for one event of a step.
   *
   * @param foldKey equal for the successful iterations of one repeated step; null if never folded
   */
  private record StepOutput(List<String> lines, @Nullable String foldKey, boolean isInRace) {}

  private final Scenario scenario;
  private final List<StepOutput> outputs = new ArrayList<>();
  private boolean isInRace;

  private TranscriptText(Scenario scenario) {
    this.scenario = scenario;
  }

  /** Returns newline-terminated lines. The last one says whether the scenario passed. */
  public static String of(Transcript transcript) {
    Scenario scenario = transcript.scenario();
    var text = new TranscriptText(scenario);
    List<Transcript.Entry> entries = transcript.entries();
    int index = 0;
    while (index < entries.size()) {
      index +=
          text.appendEntry(
              entries.get(index), index + 1 < entries.size() ? entries.get(index + 1) : null);
    }
    var lines = new ArrayList<String>();
    String description = joinLines(scenario.description());
    lines.add("-- " + scenario.name() + (description.isEmpty() ? "" : ": " + description));
    text.addFoldedOutputs(lines);
    if (transcript.ok()) {
      lines.add("ok: " + scenario.name());
    }
    for (Violations.Violation violation : transcript.violations()) {
      lines.add(
          "FAILED: "
              + scenario.name()
              + ": "
              + violation.check()
              + ": "
              + joinLines(violation.message()));
    }
    return lines.stream()
        .map(line -> TerminalEscaper.escapeText(line) + "\n")
        .collect(Collectors.joining());
  }

  /**
   * Appends {@code entry}, and {@code next} too if that is the same step's outcome or wait. Returns
   * the number of entries consumed.
   */
  private int appendEntry(Transcript.Entry entry, Transcript.@Nullable Entry next) {
    return switch (entry) {
      case Transcript.Began began -> appendStepStart(began.step(), next);
      case Transcript.Blocked blocked -> {
        appendOutput(
            List.of("... " + formatSubject(blocked.step()) + " waits " + blocked.waitReason()),
            null);
        yield 1;
      }
      case Transcript.Ended ended -> {
        appendCompletion(ended.step(), ended.outcome());
        yield 1;
      }
    };
  }

  private void appendCompletion(Step step, Outcome outcome) {
    Action action = step.action();
    var lines = new ArrayList<String>();
    if (action instanceof Action.Race) {
      isInRace = false;
      lines.add("-- end of race");
    } else {
      lines.add(
          action instanceof Action.Query query
              ? "... " + formatSubject(step) + " finishes: " + joinLines(query.formatSql())
              : "... " + action + " finishes");
      addOutcome(action, outcome, lines);
    }
    appendOutput(lines, null);
  }

  private int appendStepStart(Step step, Transcript.@Nullable Entry next) {
    Action action = step.action();
    var lines = new ArrayList<String>();
    if (action instanceof Action.Race race) {
      appendOutput(
          List.of("-- race: " + race.tracks().size() + " step lists run concurrently"), null);
      isInRace = true;
      return 1;
    }
    if (next instanceof Transcript.Ended ended && ended.step().equals(step)) {
      if (action instanceof Action.Query query) {
        addStatementsWithResults(step, query.statements(), ended.outcome(), lines);
      } else {
        lines.add("-- " + action);
        addOutcome(action, ended.outcome(), lines);
      }
      appendOutput(lines, ended.outcome().failure() == null ? getFoldKey(step) : null);
      return 2;
    }
    if (action instanceof Action.Query query) {
      addPrompt(step, query.formatSql(), lines);
    } else {
      lines.add("-- " + action);
    }
    if (next instanceof Transcript.Blocked blocked && blocked.step().equals(step)) {
      lines.add("... waits " + blocked.waitReason());
      appendOutput(lines, null);
      return 2;
    }
    appendOutput(lines, action instanceof Action.Sleep ? getFoldKey(step) : null);
    return 1;
  }

  /** Adds each statement that was sent, followed by its result or error, to {@code lines}. */
  private void addStatementsWithResults(
      Step step, List<Statement> statements, Outcome outcome, List<String> lines) {
    List<Outcome.Result> results = outcome.results();
    for (int i = 0; i < statements.size() && i <= results.size(); i++) {
      addPrompt(step, statements.get(i).text(), lines);
      if (i < results.size()) {
        addResult(results.get(i), "", lines);
      }
    }
    addFailure(outcome, lines);
  }

  private void addPrompt(Step step, String sql, List<String> lines) {
    String prompt = "=> ";
    for (String line : (sql + ";").lines().toList()) {
      lines.add(formatSubject(step) + prompt + line.replace('\t', ' '));
      prompt = "-> ";
    }
  }

  private static void addOutcome(Action action, Outcome outcome, List<String> lines) {
    for (Outcome.Result result : outcome.results()) {
      addResult(result, action instanceof Action.Query ? "" : "--   ", lines);
    }
    addFailure(outcome, lines);
  }

  private static void addResult(Outcome.Result result, String margin, List<String> lines) {
    if (result.columns().isEmpty()) {
      result.tag().lines().forEach(line -> lines.add(margin + line));
    } else {
      lines.addAll(ResultTable.formatLines(result));
    }
  }

  private static void addFailure(Outcome outcome, List<String> lines) {
    Outcome.Failure failure = outcome.failure();
    if (failure != null) {
      lines.add(joinLines(failure.toString()));
      if (!failure.detail().isEmpty()) {
        ("DETAIL:  " + failure.detail()).lines().forEach(lines::add);
      }
    }
  }

  private void appendOutput(List<String> lines, @Nullable String foldKey) {
    outputs.add(
        new StepOutput(
            isInRace
                ? lines.stream().map(line -> (RACE_MARGIN + line).stripTrailing()).toList()
                : lines,
            foldKey,
            isInRace));
  }

  /**
   * Adds all output to {@code lines}. Of {@link #MIN_FOLDED_ITERATIONS} or more consecutive
   * iterations of one step, adds only the first and the last.
   */
  private void addFoldedOutputs(List<String> lines) {
    int first = 0;
    while (first < outputs.size()) {
      StepOutput output = outputs.get(first);
      int end = first + 1;
      while (end < outputs.size()
          && output.foldKey != null
          && output.foldKey.equals(outputs.get(end).foldKey)) {
        end++;
      }
      if (end - first >= MIN_FOLDED_ITERATIONS) {
        String margin = output.isInRace ? RACE_MARGIN : "";
        lines.addAll(output.lines);
        lines.add(margin + "-- " + (end - first - 2) + " more iterations, and then:");
        lines.addAll(outputs.get(end - 1).lines);
      } else {
        outputs.subList(first, end).forEach(each -> lines.addAll(each.lines));
      }
      first = end;
    }
  }

  /** The iterations of a repeated step have the same line number, and differ only in numbers. */
  private static String getFoldKey(Step step) {
    return step.line() + " " + step.action().toString().replaceAll("\\d+", "0");
  }

  private String formatSubject(Step step) {
    String subject = step.action().subject();
    String node = scenario.sessions().get(subject);
    return node == null ? subject : subject + "@" + node;
  }

  private static String joinLines(String text) {
    return text.lines().map(String::strip).collect(Collectors.joining(" "));
  }
}

package walsim.postgres.script;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import walsim.postgres.PostgresInjectionPoints;
import walsim.postgres.PostgresSlotReader;
import walsim.scenario.Action;
import walsim.scenario.Scenario;
import walsim.scenario.Step;
import walsim.wal.InputException;

/** Writes a scenario's steps as calls of the functions of {@link ScriptLibrary}. */
final class StepWriter {
  private static final int NANOS_SCALE = 9;

  private final Scenario scenario;
  private final PsqlInput psqlInput;
  private final SettingWriter settingWriter;
  private final ScriptLines lines;
  private final ExpectationWriter expectationWriter;

  StepWriter(
      Scenario scenario, PsqlInput psqlInput, SettingWriter settingWriter, ScriptLines lines) {
    this.scenario = scenario;
    this.psqlInput = psqlInput;
    this.settingWriter = settingWriter;
    this.lines = lines;
    this.expectationWriter = new ExpectationWriter(scenario, psqlInput, lines);
  }

  /** Throws {@link InputException} with the line of a step that a script cannot state. */
  void writeSteps(List<Step> steps) {
    for (int start = 0, end; start < steps.size(); start = end) {
      Step first = steps.get(start);
      end = start + 1;
      while (end < steps.size() && isRepetition(first, steps.get(end))) {
        end++;
      }
      try {
        writeRepetitions(steps.subList(start, end));
      } catch (UnsupportedStepException e) {
        throw new InputException(
            "%s:%d: the step cannot be exported: %s"
                .formatted(scenario.name(), first.line(), e.getMessage()),
            e);
      }
    }
  }

  /** Whether {@code step} can come from the same {@code repeat} as {@code first}. */
  private static boolean isRepetition(Step first, Step step) {
    return step.line() == first.line()
        && first.action() instanceof Action.Query
        && step.action() instanceof Action.Query
        && step.equals(
            new Step(step.line(), step.action(), first.expectation(), first.savedValueName()));
  }

  private void writeRepetitions(List<Step> steps) {
    Optional<List<String>> loopCommand =
        steps.size() == 1
            ? Optional.empty()
            : CounterInference.inferCommand(
                steps.stream()
                    .map(step -> createSqlCommand((Action.Query) step.action()))
                    .toList());
    if (loopCommand.isPresent()) {
      lines.addBlock(
          "for ((i = 1; i <= " + steps.size() + "; i++)); do",
          () -> expectationWriter.writeStep(loopCommand.get(), steps.getFirst()),
          "done");
    } else {
      steps.forEach(this::writeStep);
    }
  }

  private void writeStep(Step step) {
    switch (step.action()) {
      case Action.Query query -> expectationWriter.writeStep(createSqlCommand(query), step);
      case Action.Admin admin -> writeNodeCommand(admin, step);
      case Action.Follow(String node, String upstream) ->
          writeCommand(step, "follow_upstream", node, upstream);
      case Action.Rewind(String node, String source) ->
          writeCommand(step, "rewind_node", node, source);
      case Action.SaveBackup(String backup, String node) ->
          writeCommand(step, "save_backup", node, backup);
      case Action.Restore(String node, String backup) ->
          writeCommand(step, "restore_backup", node, backup);
      case Action.Changes changes when changes.publications().isEmpty() ->
          writeCommand(step, "read_slot_changes", changes.subject(), changes.slot());
      case Action.Changes changes ->
          writeCommand(
              step,
              "read_slot_changes",
              changes.subject(),
              changes.slot(),
              PostgresSlotReader.formatPublicationNames(changes));
      case Action.EndBackend(String session, boolean isKill) ->
          writeCommand(step, isKill ? "kill_backend" : "terminate_backend", session);
      case Action.SetBreakpoint hold when PostgresInjectionPoints.isLocalToSession(hold) ->
          writeCommand(step, "hold_session", hold.actor(), getPointName(hold));
      case Action.SetBreakpoint hold ->
          writeCommand(step, "hold_node", getActorNode(hold.actor()), getPointName(hold));
      case Action.ClearBreakpoint release -> writeRelease(release, step);
      case Action.Configure configure -> settingWriter.writeChangedSettings(configure, lines);
      case Action.ExpectLog log -> writeLogExpectation(log);
      case Action.Await await -> expectationWriter.writeAwait(await.subject(), step);
      case Action.Sleep sleep ->
          lines.addCall(
              "sleep_seconds",
              BigDecimal.valueOf(sleep.durationNanos(), NANOS_SCALE)
                  .stripTrailingZeros()
                  .toPlainString());
      case Action.Race race -> writeRace(race);
      case Action.Converge _ ->
          throw new UnsupportedStepException(
              "converge chooses its repairs from the state of the cluster; state them as steps");
    }
  }

  private List<String> createSqlCommand(Action.Query query) {
    var command = new ArrayList<>(List.of(lines.referToFunction("execute_sql"), query.subject()));
    query
        .statements()
        .forEach(statement -> command.add(psqlInput.convertStatement(statement, query.subject())));
    command.forEach(ExpectationWriter::requireNoZeroByte);
    return command;
  }

  private void writeNodeCommand(Action.Admin admin, Step step) {
    String node = admin.node();
    switch (admin.command()) {
      case BACKUP -> writeCommand(step, "back_up_upstream", node);
      case START -> writeCommand(step, "start_node", node);
      case STOP -> writeCommand(step, "stop_node", node);
      case RESTART -> writeCommand(step, "restart_node", node);
      case CRASH -> writeCommand(step, "crash_node", node);
      case PROMOTE -> writeCommand(step, "promote_node", node);
      case PAUSE -> writeCommand(step, "pause_replay", node);
      case RESUME -> writeCommand(step, "resume_replay", node);
      case DISCONNECT -> writeCommand(step, "disconnect_node", node);
      case CONNECT -> writeCommand(step, "connect_node", node);
      case DETACH -> writeCommand(step, "detach_node", node);
      case BLOCK_ARCHIVE -> writeCommand(step, "set_archive_blocked", node, "true");
      case UNBLOCK_ARCHIVE -> writeCommand(step, "set_archive_blocked", node, "false");
      case CATCH_UP -> writeCommand(step, "catch_up", node);
      case LOG_SNAPSHOT -> writeCommand(step, "log_standby_snapshot", node);
      case TEAR, FILL_DISK -> throw new IllegalArgumentException(admin + " needs the simulator");
    }
  }

  private void writeCommand(Step step, String function, String... arguments) {
    Stream.of(arguments).forEach(ExpectationWriter::requireNoZeroByte);
    expectationWriter.writeStep(
        Stream.concat(Stream.of(lines.referToFunction(function)), Stream.of(arguments)).toList(),
        step);
  }

  /** Releases each point at which any step holds the actor; the others are not attached. */
  private void writeRelease(Action.ClearBreakpoint release, Step step) {
    scenario
        .streamAllSteps()
        .flatMap(each ->
            each.action() instanceof Action.SetBreakpoint hold
                    && hold.actor().equals(release.actor())
                ? Stream.of(getPointName(hold))
                : Stream.empty())
        .distinct()
        .forEach(
            point -> writeCommand(step, "release_point", getActorNode(release.actor()), point));
  }

  private static String getPointName(Action.SetBreakpoint hold) {
    return requireNonNull(PostgresInjectionPoints.findRealPoint(hold.point())).name();
  }

  /** {@code actor} is a session, or a node's process such as {@code standby/startup}. */
  private String getActorNode(String actor) {
    return scenario.sessions().getOrDefault(actor, actor.replaceFirst("/.*", ""));
  }

  private void writeLogExpectation(Action.ExpectLog log) {
    if (log.text().contains("\n") || log.text().contains("\0")) {
      throw new UnsupportedStepException("no line of a log contains a newline or a zero byte");
    }
    lines.addCall(log.isPresent() ? "expect_log" : "expect_no_log", log.node(), log.text());
  }

  private void writeRace(Action.Race race) {
    lines.addLine("# These subshells run concurrently.");
    for (List<Step> track : race.tracks()) {
      if (!track.isEmpty()) {
        lines.addBlock("(", () -> writeSteps(track), ") & tracks+=(\"$!\")");
      }
    }
    lines.addCall("wait_for_tracks");
  }
}

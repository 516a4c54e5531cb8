package walsim.scenario;

import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;

/** The time after which an unfinished step counts as stalled. */
public final class StepTimeout {
  private static final long BASE_NANOS = TimeUnit.SECONDS.toNanos(60);
  private static final Pattern TIMER_NAME = Pattern.compile("(?i)_delay|_timeout|pg_sleep");

  private StepTimeout() {}

  public static long computeNanos(Scenario scenario) {
    Stream<Settings> assigned =
        scenario.listAllSettings().stream().flatMap(each -> Scenario.parseSetting(each).stream());
    return BASE_NANOS
        + 2 * getLongestDelayNanos(Stream.concat(Stream.of(Settings.DEFAULTS), assigned));
  }

  /**
   * Returns the time in nanoseconds after which no timer of the nodes can still end a wait, or that
   * of {@link #computeNanos} if a step changes a timer.
   */
  public static long computeTimerNanos(Scenario scenario) {
    boolean changesTimer =
        scenario
            .streamAllSteps()
            .anyMatch(step -> TIMER_NAME.matcher(step.action().toString()).find());
    return changesTimer
        ? computeNanos(scenario)
        : 2 * getLongestDelayNanos(scenario.nodes().stream().map(StepTimeout::parseSettings));
  }

  /** Ignores the settings that walsim lacks. */
  private static Settings parseSettings(Scenario.NodeSpec node) {
    return Settings.DEFAULTS.with(
        node.settings().stream()
            .filter(
                each -> TIMER_NAME.matcher(each).find() && Scenario.parseSetting(each).isPresent())
            .toList());
  }

  /** Returns the longest delay in nanoseconds, which a step may legitimately wait. */
  private static long getLongestDelayNanos(Stream<Settings> values) {
    return values
        .flatMapToLong(settings ->
            Stream.of(
                    Setting.MAX_STANDBY_STREAMING_DELAY,
                    Setting.MAX_STANDBY_ARCHIVE_DELAY,
                    Setting.DEADLOCK_TIMEOUT,
                    Setting.RECOVERY_MIN_APPLY_DELAY,
                    Setting.SEND_DELAY)
                .mapToLong(settings::get))
        .max()
        .orElse(0);
  }
}

package walsim.engine.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.live.SingleThreadedRuntime;
import walsim.wal.InputException;

class SettingsTest {
  private static Settings parseSettings(String... assignments) {
    return Settings.DEFAULTS.with(List.of(assignments));
  }

  private static AbstractThrowableAssert<?, ?> assertRejected(String assignment) {
    return assertThatThrownBy(() -> parseSettings(assignment)).isInstanceOf(InputException.class);
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '"',
      value = {
        "deadlock_timeout, 250, PT0.25S",
        "deadlock_timeout, 1500us, PT0.0015S",
        "deadlock_timeout, 1.5s, PT1.5S",
        "deadlock_timeout, 2 min, PT2M",
        "deadlock_timeout, '3h', PT3H",
        "deadlock_timeout, 1d, P1D",
        "DEADLOCK_Timeout, 20MS, PT0.02S",
        "checkpoint_timeout, 30, PT30S",
        "checkpoint_timeout, 50ms, PT0.05S",
        "max_standby_streaming_delay, 0, PT0S"
      })
  void durationsAcceptPostgresUnits(String name, String value, Duration expected) {
    assertThat(parseSettings(name + "=" + value).get(Setting.ofLabel(name)))
        .isEqualTo(expected.toNanos());
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '"',
      value = {
        "shared_buffers, 1000, 1000",
        "shared_buffers, 512kB, 64",
        "shared_buffers, 128MB, 16384",
        "shared_buffers, 1.5gb, 196608",
        "max_connections, +7, 7",
        "walsim.first_xid, 4294967295, 4294967295",
        "hot_standby_feedback, ON, 1",
        "hot_standby_feedback, True, 1",
        "hot_standby_feedback, yes, 1",
        "fsync, Off, 0",
        "fsync, 0, 0",
        "synchronous_standby_names, '*', 1",
        "synchronous_standby_names, '', 0",
        "wal_consistency_checking, All, 1"
      })
  void sizesCountsAndBooleansAcceptPostgresSyntax(String name, String value, long expected) {
    assertThat(parseSettings(" " + name + " = " + value + " ").get(Setting.ofLabel(name)))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "off, OFF, false",
    "false, OFF, false",
    "Local, LOCAL, false",
    "remote_write, REMOTE_WRITE, true",
    "yes, ON, true",
    "REMOTE_APPLY, REMOTE_APPLY, true"
  })
  void commitLevelsIncludeTheBooleans(String value, SynchronousCommitLevel level, boolean remote) {
    assertThat(parseSettings("synchronous_commit=" + value).commitLevel()).isEqualTo(level);
    assertThat(level.isRemote()).isEqualTo(remote);
  }

  @Test
  void minusOneDisablesTheTimeout() {
    long delay =
        parseSettings("max_standby_streaming_delay=-1").get(Setting.MAX_STANDBY_STREAMING_DELAY);
    assertThat(new SingleThreadedRuntime().computeDeadline(delay))
        .isEqualTo(NodeRuntime.NO_DEADLINE);
  }

  @Test
  void lastAssignmentAppliesAndDefaultsAreUnchanged() {
    assertThat(parseSettings("max_connections=5", "max_connections=6").get(Setting.MAX_CONNECTIONS))
        .isEqualTo(6);
    assertThat(Settings.DEFAULTS.get(Setting.MAX_CONNECTIONS)).isEqualTo(100);
  }

  @ParameterizedTest
  @CsvSource({
    "deadlock_timeout, ''",
    "deadlock_timeout, soon",
    "deadlock_timeout, 5 sec",
    "deadlock_timeout, 5MB",
    "deadlock_timeout, 1.2.3s",
    "deadlock_timeout, NaN",
    "shared_buffers, 5s",
    "max_connections, 1x",
    "max_connections, 5ms",
    "fsync, maybe",
    "synchronous_commit, remote"
  })
  void invalidValueErrorNamesTheValueAndExpectedFormat(String name, String value) {
    assertRejected(name + "=" + value)
        .hasMessageStartingWith("invalid value for " + name + ": \"" + value + "\" is not ");
  }

  @ParameterizedTest
  @CsvSource({
    "deadlock_timeout, 0",
    "deadlock_timeout, -1",
    "deadlock_timeout, 25d",
    "checkpoint_timeout, 0",
    "max_standby_streaming_delay, -2",
    "max_standby_streaming_delay, -1s",
    "shared_buffers, 8kb",
    "max_connections, 99999999999999999999",
    "walsim.first_xid, 4294967296"
  })
  void valueOutOfRangeIsRejected(String name, String value) {
    assertRejected(name + "=" + value)
        .hasMessageStartingWith(value + " is outside the valid range for " + name);
  }

  @ParameterizedTest
  @CsvSource({
    "synchronus_commit, synchronous_commit",
    "Shared-Buffers, shared_buffers",
    "send_delay, walsim.send_delay"
  })
  void misspelledNameGetsASuggestion(String input, String expectedSuggestion) {
    assertRejected(input + "=1")
        .hasMessage(
            "unrecognized configuration parameter \""
                + input
                + "\"; did you mean \""
                + expectedSuggestion
                + "\"?");
  }

  @Test
  void unknownNameAndMissingValueAreRejected() {
    assertRejected("work_mem=4MB").hasMessage("unrecognized configuration parameter \"work_mem\"");
    assertRejected("fsync").hasMessageContaining("name=value");
  }
}

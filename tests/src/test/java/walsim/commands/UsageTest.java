package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.commands.InputErrorAssertions.assertInputError;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.engine.settings.Setting;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.wal.PostgresVersion;

/** Help, and mistakes on the command line. */
class UsageTest {
  @ParameterizedTest
  @CsvSource({
    "failover, --duration --readers --data --seed --set",
    "primary, --data --workload --duration --rate --seed --set",
    "standby, --data --follow --readers --seed --set",
    "promote, --data",
    "status, --data",
    "replay, --base --from --until --promote --readers --write-pages --set",
    "dump, --stats",
    "conflicts, --queries --names --names-query --delay --fail-on --report",
    "export, --system-id",
    "scenario, --all --print --postgres --seed --set --variant",
    "explore, --time --preemptions --schedule --save --threads --seed --worlds --shard --postgres --keep-going --set --variant"
  })
  void helpListsEachCommandAndItsOptions(String command, String options) {
    assertThat(InProcessWalsim.run("--help").assertSuccess().out())
        .contains("\n  " + command + " ");
    String help = InProcessWalsim.run(command, "--help").assertSuccess().out();

    assertThat(help).startsWith("Usage: walsim " + command);
    List<String> listed =
        Pattern.compile("(?m)(?<=^  |^  -., )--[a-z-]+")
            .matcher(help)
            .results()
            .map(MatchResult::group)
            .toList();
    assertThat(listed).contains(options.split(" ")).contains("--json", "--help");
  }

  @Test
  void helpGroupsTheCommandsByUse() {
    assertThat(InProcessWalsim.run("--help").assertSuccess().out())
        .containsSubsequence(
            "\nLive nodes",
            "\n  primary ",
            "\nRecorded WAL",
            "\n  dump ",
            "\nScenarios",
            "\n  explore ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          failovre                                      | did you mean "failover"?
          failover --data DIR --reader 2                | did you mean "--readers"?
          failover --data DIR --duration                | --duration needs a value
          failover --data DIR --duration 5m             | "5m" is not a time
          failover --data DIR --seed one                | "one" is not a whole number
          failover --data DIR --readers 500             | needs max_connections of at least
          failover --data DIR --set send_delay=1        | did you mean "walsim.send_delay"?
          primary --data DIR --set fsync                | name=value
          primary --data DIR --set fsync=maybe          | is not on or off
          primary --data DIR --set checkpoint_timeout=0 | outside the valid range
          primary --data DIR --workload tpcc            | only mixed, transfers
          primary --data DIR --rate 0                   | --rate must be
          primary --data DIR --data DIR                 | more than once
          standby --data DIR --follow DIR               | one directory
          status DIR                                    | needs --data DIR
          replay                                        | needs WAL to read
          replay DIR --until 5                          | is not an LSN
          replay DIR --from 0/2 --until 0/1             | --until is before --from
          export DIR                                    | a directory to write to
          """)
  void mistakeIsNamedInOneSentence(String line, String sentence, @TempDir Path root) {
    Object[] arguments =
        Stream.of(line.split(" "))
            .map(word -> word.equals("DIR") ? root.resolve("data") : (Object) word)
            .toArray();

    assertInputError(root, arguments).contains(sentence);
  }

  @Test
  void versionIsTheBuildsAndListsThePostgresVersions() throws IOException {
    JsonDocument versions = InProcessWalsim.runForJson("--version");

    assertThat(Files.readString(Path.of("../pom.xml")))
        .contains("<version>" + versions.getString("version") + "</version>");
    assertThat(versions.getLongs("postgresVersions"))
        .startsWith(14L, 15L)
        .hasSize(PostgresVersion.values().length);
    assertThat(InProcessWalsim.run("--version").assertSuccess().out())
        .startsWith("walsim " + versions.getString("version") + "\n")
        .contains("PostgreSQL 14, 15, 16, 17, 18");
  }

  @Test
  void manualGivesEverySettingWithItsDefault() throws IOException {
    String manual = Files.readString(Path.of("../docs/settings.md"));

    for (Setting setting : Setting.values()) {
      String initial =
          setting.defaultValue().isEmpty() ? "empty" : "`" + setting.defaultValue() + "`";
      assertThat(manual)
          .contains(
              setting.context().isConfigurable()
                  ? "| `" + setting.label() + "` | " + initial + " |"
                  : "`" + setting.label() + "`");
    }
  }
}

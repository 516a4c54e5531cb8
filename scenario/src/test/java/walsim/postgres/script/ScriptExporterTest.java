package walsim.postgres.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.postgres.PostgresScenarioRunner;
import walsim.scenario.Action;
import walsim.scenario.Scenario;
import walsim.scenario.file.Dialect;
import walsim.scenario.file.Library;
import walsim.scenario.file.ScenarioFile;
import walsim.wal.InputException;

/** The text of exported scripts. The module of the end-to-end tests runs them. */
class ScriptExporterTest {
  private static final Pattern SQL_VARIABLE = Pattern.compile("\\$(\\w+_SQL)\\b");
  private static final Pattern CONSTANT = Pattern.compile("(?m)^readonly (\\w+)=");

  @Test
  void builtInScenariosAreExportedWithTheSqlThatTheyUse() {
    List<Scenario> scenarios =
        Library.names().stream()
            .flatMap(name -> Library.find(name).stream())
            .filter(scenario -> PostgresScenarioRunner.findSkipReason(scenario).isEmpty())
            .filter(scenario -> !scenario.hasAction(Action.Converge.class))
            .filter(scenario ->
                !ScriptFeature.mentionsAny(
                    scenario, List.of("stdin", "standard_conforming_strings")))
            .toList();

    assertThat(scenarios)
        .hasSizeGreaterThan(100)
        .allSatisfy(scenario -> {
          String script = ScriptExporter.exportScenario(scenario);
          assertThat(findNames(CONSTANT, script)).containsAll(findNames(SQL_VARIABLE, script));
        });
  }

  /** A renamed constant of DriverSql would otherwise fail only the scripts that need it. */
  @Test
  void libraryDefinesAllSqlThatItRefersTo() {
    var library = new ScriptLibrary(EnumSet.allOf(ScriptFeature.class));
    String definitions =
        library.formatDefinitions(
            List.of("run_step_with_any_outcome", "hold_session", "hold_node", "release_point"));

    assertThat(findNames(CONSTANT, definitions))
        .contains("WAL_POSITIONS_SQL", "ATTACH_POINT_SQL")
        .containsAll(findNames(SQL_VARIABLE, definitions));
  }

  @Test
  void scriptHasOnlyTheFunctionsThatItUses() {
    assertThat(exportSteps("- a: select 1"))
        .contains("execute_sql() {", "start_node() {")
        .doesNotContain("take_base_backup", "is_waiting", "catch_up", "has_rows", "# if:");
  }

  @Test
  void repeatedStepIsALoop() {
    assertThat(exportSteps("- {a: 'insert into t values ($i, 1$i, 1)', repeat: 12}"))
        .contains(
            "for ((i = 1; i <= 12; i++)); do",
            "run_step execute_sql a \"insert into t values (${i}, 1${i}, 1)\"");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          - tear: primary                               | cannot be exported: it needs a simulated disk
          - hold: a at horizon-passed-proc              | an injection point that only walsim has
          - converge: commit                            | test:4: the step cannot be exported: converge
          - a: select 1 \\! touch file                  | test:4: the step cannot be exported: psql would execute the backslash
          - a: copy t from stdin                        | COPY FROM STDIN
          - a: set standard_conforming_strings = off; select '\\' | write the string as E'...'
          - configure: {primary: {walsim.send_delay: 1s}} | which only walsim has
          """)
  void scenarioThatAScriptCannotStateIsRefused(String step, String reason) {
    assertThatThrownBy(() -> exportSteps(step))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(reason);
  }

  private static String exportSteps(String steps) {
    String source = "nodes: {primary: {}}\nsessions: {a: primary}\nsteps:\n" + steps;
    return ScriptExporter.exportScenario(ScenarioFile.parse("test", source, Dialect.POSTGRES));
  }

  private static Set<String> findNames(Pattern pattern, String script) {
    return pattern
        .matcher(script)
        .results()
        .map(match -> match.group(1))
        .collect(Collectors.toSet());
  }
}

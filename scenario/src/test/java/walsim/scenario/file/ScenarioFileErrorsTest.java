package walsim.scenario.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static walsim.scenario.file.ScenarioFileTest.FULL_SCENARIO;
import static walsim.scenario.file.ScenarioFileTest.withSteps;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.wal.InputException;

/** Each error in a file is reported with its line and cause. In the tables, ¶ is a line break. */
class ScenarioFileErrorsTest {
  private static final List<String> MUTATION_FRAGMENTS =
      List.of(
          "",
          "\n",
          "  ",
          "\t",
          "- ",
          ": ",
          "[",
          "]",
          "{",
          "}",
          ",",
          "'",
          "\"",
          "\"\\U",
          "\"\\x",
          "&a ",
          "*a",
          "!",
          "!!",
          "!%",
          "? ",
          "|",
          ">9",
          "#",
          "%",
          "---\n",
          "\r",
          "\0",
          "😀",
          "\u202E",
          "~",
          "99999999999999999999",
          "$i",
          "<<: ");

  @ParameterizedTest
  @CsvSource(
      delimiter = '^',
      quoteCharacter = '`',
      textBlock =
          """
          `` ^ 1 ^ the file is empty
          select 1 ^ 1 ^ a scenario must be a map
          description: x ^ 1 ^ a scenario needs "steps"
          description: Note: this ^ 1 ^ a value with ": " in it that needs quotes
          steps: [] ^ 1 ^ is an empty list
          steps: [{promote: standby, until: ok}] ^ 1 ^ only a session's SQL can have "until"
          steps: [{promote: standby, expect: {tag: X}}] ^ 1 ^ has no command tag
          steps: [configure: standby] ^ 1 ^ needs the form {NODE: {SETTING: VALUE}}
          steps: [configure: {standby: {lock_timeout: ":'x'"}}] ^ 1 ^ no earlier step saves "x"
          settings: {lock_timeout: ":'x'"}¶steps: [sleep: 1] ^ 1 ^ only a "configure" step
          steps: [terminate: primary] ^ 1 ^ there is no session "primary"
          description: x¶step: [] ^ 2 ^ no key "step"; did you mean "steps"?
          steps: []¶steps: [] ^ 2 ^ the key "steps" appears twice
          novelty: 1¶version: 2 ^ 2 ^ has version 2, and this walsim reads version 1
          steps: []¶---¶steps: [] ^ 2 ^ expected a single document
          description: x¶steps: !!java.net.URL [a] ^ 2 ^ cannot contain the tag
          description: x¶sessions: {a: primary¶steps: [] ^ 3 ^ flow mapping from line 2
          settings:¶  synchronous_standby_names: *¶ ^ 2 ^ begins with * needs quotes
          settings:¶  fsync: on¶  fsnyc: on ^ 3 ^ did you mean "fsync"?
          settings:¶  deadlock_timeout: soon ^ 2 ^ "soon" is not a time
          steps: [stop: primary]¶variants: import-xmin-share-lock ^ 2 ^ mean "import-xmin-shared-lock"?
          steps: [stop: primary]¶metrics: [procarray-exclusive] ^ 2 ^ mean "proc-array-exclusive"?
          nodes:¶- name: one¶- {name: b, upstream: onw} ^ 3 ^ no node "onw"; did you mean "one"?
          nodes:¶- name: a¶- name: a ^ 3 ^ two nodes called "a"
          nodes:¶- upstream: a ^ 2 ^ has no "name"
          nodes: {a: {upstream: a}} ^ 1 ^ one node must have no upstream
          nodes: {a: {}, b: {upstream: c}, c: {upstream: b}} ^ 1 ^ "b" form a cycle
          nodes: {../a: {}} ^ 1 ^ a node's name must be a letter
          sessions: {a: stanby} ^ 1 ^ did you mean "standby"?
          sessions: {a: replica} ^ 1 ^ no node "replica", only primary, standby
          sessions: {primary: primary} ^ 1 ^ which is a node
          sessions: {crash: primary} ^ 1 ^ which is a reserved step key
          """)
  void topLevelErrorReportsLineAndCause(String text, int line, String cause) {
    assertRejected(text.replace('¶', '\n'), line, cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '^',
      quoteCharacter = '`',
      textBlock =
          """
          - writr: begin ^ 3 ^ did you mean "writer"?
          - catchup: standby ^ 3 ^ did you mean "catch-up"?
          - primary: begin ^ 3 ^ "primary" is a node
          - writer:begin ^ 3 ^ a step must be a map
          - writer: ; ^ 3 ^ has no SQL
          - writer: begin¶  reader: begin ^ 4 ^ "reader" needs a "-" of its own
          - writer: begin¶- expect: ok ^ 4 ^ has no action
          - writer: begin¶  expects: ok ^ 4 ^ did you mean "expect"?
          - writer: begin¶- writer: comit ^ 4 ^ did you mean "commit"?
          - writer: |¶    begin;¶¶    comit ^ 6 ^ did you mean "commit"?
          - writer: |¶    begin;¶    lock¶- stop: primary ^ 5 ^ found the end of the statement
          - writer: delete from t where id = $i ^ 3 ^ found "$i"
          - crash: ^ 3 ^ the node is missing
          - follow: standby ^ 3 ^ {NODE: UPSTREAM}
          - follow: {standby: standby} ^ 3 ^ cannot follow itself
          - changes: {publication: p} ^ 3 ^ needs a "slot"
          - writer: create subscription s connection 'primay' publication p ^ 3 ^ did you mean "primary"?
          - writer: create subscription s connection 'standby' publication p ^ 3 ^ a cluster of its own
          - sleep: long ^ 3 ^ "long" is not a time
          - sleep: 61min ^ 3 ^ at most 1h
          - hold: reader ^ 3 ^ ACTOR at POINT
          - hold: reader at scan-left-link ^ 3 ^ did you mean "scan-left-link-read"?
          - hold: standby at redo-unlink-begins ^ 3 ^ such as "standby/startup"
          - release: standby/startp ^ 3 ^ did you mean "standby/startup"?
          - release: reader ^ 3 ^ no step holds "reader"
          - {writer: begin, skip: 1} ^ 3 ^ only a hold
          - {writer: begin, repeat: 0} ^ 3 ^ from 1 to 100000, not "0"
          - await: raeder ^ 3 ^ did you mean "reader"?
          - {writer: begin, expect: waits}¶- await: reader ^ 4 ^ no earlier step of "reader"
          - {reader: begin, expect: waits}¶- await: reader¶- await: reader ^ 5 ^ no earlier step
          - {reader: begin, expect: waits}¶- reader: end ^ 4 ^ still blocked in the step at line 3
          - {reader: begin, expect: waits, save: s} ^ 3 ^ belongs on its await
          - {reader: begin, save: snap}¶- writer: set transaction snapshot :'snp' ^ 4 ^ mean "snap"?
          - race: [writer: begin] ^ 3 ^ each part of a race must be a list
          - race:¶  - [race: [[writer: begin]]] ^ 4 ^ cannot contain another race
          - race:¶  - [writer: begin]¶  - [writer: end] ^ 5 ^ "writer" is in two lists
          - {race: [[writer: begin]], repeat: 2} ^ 3 ^ a race cannot have "repeat"
          - {sleep: 1s, expect: waits} ^ 3 ^ can only expect "ok"
          - {stop: standby, expect: {rows: []}} ^ 3 ^ returns no rows
          - {stop: standby, save: s} ^ 3 ^ returns no rows
          - {reader: begin, expect: wait} ^ 3 ^ did you mean "waits"?
          - {reader: begin, expect: [[1]]} ^ 3 ^ write {rows:
          - {reader: begin, expect: {}} ^ 3 ^ is empty
          - {reader: begin, expect: {rows: [10]}} ^ 3 ^ must be a list, not "10"
          - {reader: begin, expect: {rows: [], error: 40001}} ^ 3 ^ both return rows and fail
          - {reader: begin, expect: {error: deadlock}} ^ 3 ^ is not a SQLSTATE
          - {reader: begin, expect: {one-of: [ok], error: 40001}} ^ 3 ^ belongs inside "one-of"
          - {reader: begin, expect: {at-most: {scan-origin-delete: 1}}} ^ 3 ^ "scan-origin-deleted"?
          """)
  void stepErrorReportsLineAndCause(String steps, int line, String cause) {
    assertRejected(withSteps(steps.replace('¶', '\n')), line, cause);
  }

  @Test
  void eachLimitIsEnforced() {
    assertRejected("#".repeat(256 * 1024 + 1), 1, "at most 256 kB");
    assertRejected("steps: " + "[".repeat(100_000), 1, "20");
    assertRejected("steps: &a [*a]", 1, "nested at most 20 deep");
    assertRejected(
        withSteps("- {writer: begin, repeat: 60000}\n".repeat(2)), 4, "at most 100000 steps");
    assertRejected(
        withSteps("- {writer: " + "begin;".repeat(100) + ", repeat: 60000}"),
        3,
        "10000000 characters");
    assertRejected("nodes: {" + joinNumberedItems(17, "n%1$d: {}") + "}", 1, "at most 16 nodes");
    assertRejected(
        "sessions: {" + joinNumberedItems(201, "s%1$d: primary") + "}", 1, "at most 200 sessions");
  }

  @Test
  void aliasExpansionIsLimited() {
    assertRejected(
        "steps: [&a0 x, " + joinNumberedItems(15, "&a%2$d [" + "*a%1$d, ".repeat(9) + "]") + "]",
        1,
        "aliases may expand");
  }

  private static String joinNumberedItems(int count, String format) {
    return IntStream.range(0, count)
        .mapToObj(i -> format.formatted(i, i + 1))
        .collect(Collectors.joining(", "));
  }

  @Test
  void controlCharactersAreEscapedInErrors() {
    assertRejected("steps:\n\033[2J", 2, "U+001B");
    assertRejected("\"\\e[2J\": 1", 1, "\\u001b[2J");
    assertRejected(withSteps("- writer: \"lock \\e\""), 3, "\\u001b");
  }

  @Test
  void errorForUnreadableFileContainsItsPath(@TempDir Path directory) throws IOException {
    Path latin = Files.writeString(directory.resolve("latin.yaml"), "#\n# café", ISO_8859_1);
    assertThatThrownBy(() -> ScenarioFile.read(latin))
        .hasMessage(latin + ":2: the file is not UTF-8 text");
    for (Path path : List.of(directory, directory.resolve("absent.yaml"))) {
      assertThatThrownBy(() -> ScenarioFile.read(path))
          .isInstanceOf(InputException.class)
          .hasMessageStartingWith("cannot read " + path + ": ");
    }
  }

  @Property(tries = 3000, seed = "1")
  void mutatedFileIsParsedOrRejectedWithOneLineError(@ForAll Random random) {
    var text = new StringBuilder(FULL_SCENARIO);
    for (int edits = random.nextInt(3); edits >= 0; edits--) {
      int offset = random.nextInt(text.length());
      int from = random.nextInt(FULL_SCENARIO.length() - 20);
      text.replace(
          offset,
          offset + random.nextInt(8),
          random.nextInt(4) == 0
              ? FULL_SCENARIO.substring(from, from + random.nextInt(20))
              : MUTATION_FRAGMENTS.get(random.nextInt(MUTATION_FRAGMENTS.size())));
    }
    try {
      assertThat(ScenarioFile.parse("s.yaml", text.toString()).steps()).isNotEmpty();
    } catch (InputException error) {
      assertThat(error.getMessage()).matches("s\\.yaml:\\d+: [^\\p{Cc}\\p{Cf}]+");
    }
  }

  private static void assertRejected(String text, int line, String cause) {
    assertThatThrownBy(() -> ScenarioFile.parse("s.yaml", text))
        .isInstanceOf(InputException.class)
        .hasMessageStartingWith("s.yaml:" + line + ": ")
        .hasMessageContaining(cause);
  }
}

package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import walsim.support.InProcessWalsim;

/** Runs the commands of docs/lost-rows.md on a real server, and compares their output. */
@NeedsPostgres
class LostRowsPageTest {
  private static final Pattern COMMAND = Pattern.compile("(?m)^\\$ (.*)\n((?:(?!\\$ |```).*\n)*)");
  private static final Pattern WORD = Pattern.compile("\"([^\"]*)\"|\\S+");
  private static final Pattern XID = Pattern.compile("  xid (\\d+)");

  /** The real value of each word of the page that differs from it. */
  private final Map<String, String> substitutions = new HashMap<>();

  @Test
  void commandsOfThePageRestoreTheRows() throws IOException {
    List<MatchResult> commands =
        COMMAND.matcher(Files.readString(Path.of("../docs/lost-rows.md"))).results().toList();
    try (var recording = new ChangeRecording("replica")) {
      recordIncident(recording);
      substitutions.put("/archive", recording.getWalDirectory().toString());
      substitutions.put("/backup", recording.base().dataDirectory().toString());

      for (MatchResult command : commands) {
        String output = runCommand(recording, splitWords(command.group(1)));
        if (!command.group(2).isEmpty()) {
          assertThat(maskPositions(output))
              .as(command.group(1))
              .isEqualTo(maskPositions(command.group(2)));
          learnXids(command.group(2), output);
        }
      }

      assertThat(
              recording.client.runSql(
                  "\\c shop\ntable items; select count(*) from orders, coupons"))
          .isEqualTo("1|keyboard\n6");
    }
  }

  private static void recordIncident(ChangeRecording recording) {
    recording.client.runSql(
        """
        create database shop;
        \\c shop
        create table orders (id int primary key, customer text, total numeric(8, 2));
        create table items (order_id int references orders on delete cascade, product text);
        create table coupons (code text primary key, percent int);
        insert into orders values (1, 'Ada', 19.90), (2, 'Grace', 250);
        insert into items values (1, 'keyboard');
        insert into coupons values ('SPRING', 10), ('WINTER', 25);
        """);
    recording.takeBase("");
    recording.client.runSql(
        """
        \\c shop
        insert into orders values (3, 'Edsger', 10);
        delete from orders where id < 3;
        update orders set total = 12;
        drop table coupons;
        """);
  }

  private List<String> splitWords(String command) {
    return WORD.matcher(command)
        .results()
        .map(word -> word.group(1) != null ? word.group(1) : word.group())
        .map(word -> substitutions.getOrDefault(word, word))
        .toList();
  }

  private static String runCommand(ChangeRecording recording, List<String> words) {
    int redirection = words.indexOf(">");
    Object[] arguments = words.subList(1, redirection < 0 ? words.size() : redirection).toArray();
    String output =
        switch (words.getFirst()) {
          case "./walsim" -> InProcessWalsim.run(arguments).assertSuccess().out();
          case "psql" -> recording.client.run("psql", arguments) + "\n";
          case "umask" -> "";
          default -> throw new AssertionError("unknown command " + words);
        };
    if (redirection >= 0) {
      recording.sandbox.writeFile(recording.sandbox.directory().resolve(words.getLast()), output);
    }
    return output;
  }

  private void learnXids(String documented, String actual) {
    List<MatchResult> actualXids = XID.matcher(actual).results().toList();
    List<MatchResult> documentedXids = XID.matcher(documented).results().toList();
    for (int i = 0; i < documentedXids.size(); i++) {
      substitutions.put(documentedXids.get(i).group(1), actualXids.get(i).group(1));
    }
  }

  /** Removes the times, xids and LSNs, which differ between runs. */
  private static String maskPositions(String output) {
    return output.replaceAll("\\d{4}-[-\\d :.]+UTC|xid[ =]\\d+|\\b0/\\p{XDigit}+", "*");
  }
}

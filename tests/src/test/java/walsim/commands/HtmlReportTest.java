package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.commands.InputErrorAssertions.assertInputError;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.WalsimLauncher;

/** The pages of {@code --report}, in a browser. */
@EnabledIf(value = "walsim.commands.Browser#isExpected", disabledReason = Browser.MISSING)
class HtmlReportTest {
  private static final String PANEL = "input:checked + .step + aside";
  private static final String MARKUP = "<img id=planted src=x.png>";
  private static final Path WAL = Path.of("src/test/recordings/18/wal");

  private static Browser browser;

  @TempDir Path directory;

  @BeforeAll
  static void startBrowser() {
    browser = new Browser();
  }

  @AfterAll
  static void stopBrowser() {
    browser.close();
  }

  private Path getReportPath() {
    return directory.resolve("page.html");
  }

  private CommandResult runAndOpenReport(Object... arguments) {
    CommandResult result =
        InProcessWalsim.run(
            Stream.concat(Stream.of(arguments), Stream.of("--report", getReportPath())).toArray());
    assertThat(browser.open(getReportPath())).isEmpty();
    return result;
  }

  private static void advanceUntilPanelContains(String text) {
    while (!browser.findElement(PANEL).getText().contains(text)) {
      browser.findElement(PANEL + " .next").click();
    }
  }

  @Test
  void raceTraceShowsSiblingLinksAtEachStep() {
    CommandResult result =
        runAndOpenReport(
            "explore",
            "unlink-page-backward-scan/race",
            "--variant",
            "unlink-one-page-at-a-time",
            "--save",
            directory);

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(browser.findElement("h1 .error").getText()).matches("failed: \\d+ violations?");
    assertThat(browser.findElement(".head").getText()).contains("reader", "standby/startup");
    browser.findElement("label.step").click();
    assertThat(browser.findElement(PANEL).findElements(By.className("one-way"))).isEmpty();
    advanceUntilPanelContains("has pointed the right sibling past the target");
    assertThat(browser.findElement(PANEL).findElements(By.className("one-way"))).isNotEmpty();

    String position = browser.findElement(PANEL + " .step-position").getText();
    browser.driver.switchTo().activeElement().sendKeys(Keys.ARROW_DOWN);
    assertThat(browser.findElement(PANEL + " .step-position").getText()).isNotEqualTo(position);
    browser.findElement(PANEL + " .back").click();
    assertThat(browser.findElement(PANEL + " .step-position").getText()).isEqualTo(position);
    assertThat(browser.findElement(".wide").getAttribute("textContent"))
        .contains("could not find left sibling");
  }

  @Test
  void scenarioShowsItsLockQueueAndPromotion() {
    runAndOpenReport("scenario", "prepared-across-promotion").assertSuccess();

    assertThat(browser.findElement("h1 .success").getText()).isEqualTo("passed");
    advanceUntilPanelContains("reader waits for");
    assertThat(browser.findElement(PANEL).getText())
        .contains(
            "standby: table orders",
            "startup, AccessExclusiveLock",
            "1. waits: reader, AccessShareLock");
    assertThat(browser.findElement(".event span").getText()).isEqualTo("standby is promoted");
  }

  @Test
  void failoverHasLagStatesLocksAndThePromotionOnOneAxis() {
    WalsimLauncher.run(
            "failover",
            "--duration",
            "300ms",
            "--workload",
            "prepared",
            "--report",
            getReportPath())
        .assertSuccess();

    assertThat(browser.open(getReportPath())).isEmpty();
    assertThat(browser.findElement(".timeline").getText())
        .contains("Replay lag", "standby: relation", "primary is killed", "standby is promoted");
    assertThat(browser.findElement(".track .error").getRect().x)
        .isLessThanOrEqualTo(browser.findElement(".event").getRect().x);
  }

  @Test
  void replayReportShowsLocksAndPromotions() throws IOException {
    runAndOpenReport("replay", WAL, "--promote").assertSuccess();

    assertThat(browser.findElement(".timeline").getText())
        .contains("promotion onto timeline 2", "promotion at the end of replay");
    assertThat(browser.findElement(".track .lock").getAttribute("title")).contains(" by xid ");
    assertThat(Files.size(getReportPath())).isLessThan(200_000);
  }

  @Test
  void lostCommitsAreTheHeadlineOfAPromotion() {
    List<String> commits =
        InProcessWalsim.run("dump", WAL, "--rmgr", "Transaction")
            .assertSuccess()
            .out()
            .lines()
            .filter(line -> line.contains("desc: COMMIT"))
            .toList();
    String lastCommitLsn = commits.getLast().replaceFirst(".*, lsn: ([^,]+),.*", "$1");

    runAndOpenReport("replay", WAL, "--until", lastCommitLsn, "--promote").assertSuccess();

    assertThat(browser.findElement("h1 .error").getText()).startsWith("lost 1 commit");
  }

  @Test
  void markupInNamesAndScenariosIsEscaped() throws IOException {
    Path queries =
        Files.writeString(
            directory.resolve("q.csv"), "name,database,duration\n" + MARKUP + "\u001b[2J,5,20ms\n");
    CommandResult forecast =
        runAndOpenReport(
            "conflicts", WAL, "--queries", queries, "--delay", "0", "--fail-on", "maybe");

    assertThat(forecast.exitCode()).isEqualTo(1);
    assertThat(forecast.out()).contains(MARKUP).doesNotContain("\u001b");
    assertThat(browser.findElement(".timeline").getAttribute("textContent"))
        .contains("With max_standby_streaming_delay = 0ms", MARKUP);
    assertThat(browser.findElements("#planted")).isEmpty();

    Path scenario =
        Files.writeString(
            directory.resolve("s.yaml"),
            """
            description: "%1$s"
            sessions: {writer: primary}
            steps:
              - writer: create table t (id bigint primary key, value bigint)
              - writer: begin; lock table t; prepare transaction '">%1$s'
            """
                .formatted(MARKUP));
    runAndOpenReport("scenario", scenario).assertSuccess();

    assertThat(browser.findElement(".trace").getAttribute("textContent")).contains(MARKUP);
    assertThat(browser.findElements("#planted")).isEmpty();
  }

  @Test
  void browserDetectsUnescapedMarkup() throws IOException {
    runAndOpenReport("scenario", "deadlock").assertSuccess();
    Files.writeString(
        getReportPath(), Files.readString(getReportPath()).replace("</h1>", MARKUP + "</h1>"));

    assertThat(browser.open(getReportPath())).isNotEmpty();
    assertThat(browser.findElements("#planted")).isNotEmpty();
  }

  @Test
  void unwritableReportPathIsRejectedBeforeTheRun() {
    assertInputError(directory, "replay", WAL, "--report", directory.resolve("missing/page.html"))
        .contains("is not a writable directory");
    assertInputError(directory, "replay", WAL, "--report", directory.resolve("queries.csv"))
        .contains("ends in .html");
  }
}

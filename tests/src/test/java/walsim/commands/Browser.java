package walsim.commands;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium, from the path, which reaches no network. */
final class Browser implements AutoCloseable {
  static final String MISSING = "chromium and chromedriver were not found on the path";

  final ChromeDriver driver;

  Browser() {
    var options =
        new ChromeOptions()
            .setBinary(find("chromium").orElseThrow().toFile())
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--window-size=1300,900");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "ALL"));
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(find("chromedriver").orElseThrow().toFile())
                .build(),
            options);
  }

  /** Whether tests must run, and so fail if there is no browser. */
  static boolean isExpected() {
    return (find("chromium").isPresent() && find("chromedriver").isPresent())
        || System.getenv("WALSIM_REQUIRE_BROWSER") != null;
  }

  private static Optional<Path> find(String program) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .map(directory -> Path.of(directory, program))
        .filter(Files::isExecutable)
        .findFirst();
  }

  /**
   * Returns what the page made the browser complain of, such as a request that its policy forbids.
   */
  List<String> open(Path page) {
    driver.get(page.toUri().toString());
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  List<WebElement> findElements(String selector) {
    return driver.findElements(By.cssSelector(selector));
  }

  WebElement findElement(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  @Override
  public void close() {
    driver.quit();
  }
}

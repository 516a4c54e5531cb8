package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import walsim.support.ChildProcess;
import walsim.support.CommandResult;
import walsim.wal.FileIo;

/** What a newcomer does with the last commit. It builds twice, and so runs only when asked for. */
@EnabledIfSystemProperty(named = "walsim.install", matches = ".*")
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class InstallTest {
  private static final String POM =
      """
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>other</groupId><artifactId>other</artifactId><version>1</version>
        <properties><maven.compiler.release>25</maven.compiler.release></properties>
        <dependencies>
          <dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>
          <dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>%s</version></dependency>
        </dependencies>
        <build><plugins>
          <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.16.0</version></plugin>
          <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.7.0</version></plugin>
        </plugins></build>
      </project>
      """;

  private static Path root;
  private static Path clone;

  @BeforeAll
  static void cloneAndBuild(@TempDir Path directory) {
    root = directory;
    clone = root.resolve("my projects/wal sim");
    run(root, "git", "clone", "-q", Path.of("..").toAbsolutePath().normalize().toUri(), clone);
    assertThat(run(root, clone.resolve("walsim"), "failover", "--duration=1s").out())
        .containsPattern("Failover +ok");
  }

  private static CommandResult run(Path directory, Object... command) {
    return ChildProcess.run(
            new ProcessBuilder(Stream.of(command).map(Object::toString).toList())
                .directory(directory.toFile()))
        .assertSuccess();
  }

  /** The value of {@code walsim.install} names the JDK to try, if it is a directory. */
  @Test
  void jarAloneRunsTheCommandsWithNoWarning(@TempDir Path elsewhere) throws IOException {
    Path named = Path.of(System.getProperty("walsim.install"));
    Path java =
        (Files.isDirectory(named.resolve("bin")) ? named : Path.of(System.getProperty("java.home")))
            .resolve("bin/java");
    Files.copy(clone.resolve("replay/target/walsim.jar"), elsewhere.resolve("walsim.jar"));
    String script =
        """
        w() { "$0" --sun-misc-unsafe-memory-access=allow -jar walsim.jar "$@"; }
        w failover --duration 1s --data run
        w primary --data a --rate 100 --duration 8s &
        w standby --data b --follow a --duration 7s &
        w subscriber --data c --follow a --duration 3s
        w promote --data b
        wait %1 && wait %2
        w status --data a
        w export a out
        w replay out --report replay.html
        w dump out --stats
        w conflicts out
        w scenario prepared-across-promotion
        w explore --worlds 20
        """;

    assertThat(run(elsewhere, "bash", "-ec", script, java).err().lines())
        .allMatch(line -> line.matches("(walsim:|primary|standby|subscriber|\\d+ scenarios?,) .*"));
  }

  @Test
  void anotherProjectRunsTheManualsExampleOnTheInstalledLibraries() throws IOException {
    // A separate Maven repository, with symbolic links to every group except walsim.
    Path repository = Files.createDirectory(root.resolve("repository"));
    for (Path group : FileIo.listDirectory(Path.of(System.getProperty("localRepository")))) {
      if (!group.endsWith("walsim")) {
        Files.createSymbolicLink(repository.resolve(group.getFileName()), group);
      }
    }
    run(
        clone,
        "mvn",
        "-q",
        "-B",
        "-Dmaven.repo.local=" + repository,
        "-Dquick",
        "-DskipTests",
        "install");
    String page = Files.readString(clone.resolve("docs/scenarios.md"));
    String[] library = page.split("Depend on `", -1)[1].split("[:`]", -1);
    Path project = root.resolve("other");
    Files.writeString(
        Files.createDirectories(project.resolve("src/test/java"))
            .resolve("FailoverScenarioTest.java"),
        page.split("```java", -1)[1].split("```", -1)[0]);
    Files.writeString(
        project.resolve("pom.xml"),
        POM.formatted(
            library[0],
            library[1],
            library[2],
            Test.class.getPackage().getImplementationVersion()));

    assertThat(run(project, "mvn", "-B", "-Dmaven.repo.local=" + repository, "test").out())
        .contains("Tests run: 1, Failures: 0");
  }
}

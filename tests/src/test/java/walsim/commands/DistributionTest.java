package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.support.ChildProcess;
import walsim.support.CommandResult;
import walsim.wal.FileIo;

/** The archive of {@code mvn package}, unpacked outside the checkout and linked into the PATH. */
class DistributionTest {
  private static Path root;
  private static Path installation;

  @BeforeAll
  static void unpackArchive(@TempDir Path directory) throws IOException {
    root = directory.toRealPath();
    installation = Files.createDirectory(root.resolve("wal sim"));
    Path archive =
        FileIo.listDirectory(Path.of("../replay/target").toAbsolutePath()).stream()
            .filter(file -> file.toString().endsWith(".tar.gz"))
            .findFirst()
            .orElseThrow();
    ChildProcess.run(
            new ProcessBuilder("tar", "-xzf", archive.toString(), "--strip-components=1")
                .directory(installation.toFile()))
        .assertSuccess();
    Files.createSymbolicLink(
        Files.createDirectory(root.resolve("bin")).resolve("walsim"),
        installation.resolve("bin/walsim"));
  }

  @Test
  void failoverRunsWithACacheOutsideTheInstallation() throws IOException {
    List<Path> installedFiles = listInstalledFiles();

    CommandResult result = runScript("walsim failover --workload=transfers --duration=0");

    assertThat(result.out()).containsPattern("Failover +ok");
    assertThat(Path.of(root + "/cache/walsim" + installation, "nodes.aot")).isNotEmptyFile();
    assertThat(listInstalledFiles()).isEqualTo(installedFiles);
  }

  @Test
  void commandRunsWithoutAWritableCacheDirectory() {
    CommandResult result = runScript("XDG_CACHE_HOME=/dev/null walsim scenario deadlock");

    assertThat(result.out()).contains("ok: deadlock");
    assertThat(result.err()).isEmpty();
  }

  @Test
  void shellCompletesCommandsAndOptions() {
    CommandResult result =
        runScript(
            """
            source 'wal sim/share/bash-completion/completions/walsim'
            COMP_WORDS=(walsim fai) COMP_CWORD=1
            _complete_walsim walsim fai && echo "${COMPREPLY[@]}"
            COMP_WORDS=(walsim status --) COMP_CWORD=2
            _complete_walsim walsim -- && echo "${COMPREPLY[@]}"
            """);

    assertThat(result.out().lines()).containsExactly("failover", "--data --json --help");
  }

  private static List<Path> listInstalledFiles() throws IOException {
    try (Stream<Path> files = Files.walk(installation)) {
      return files.sorted().toList();
    }
  }

  private static CommandResult runScript(String script) {
    var builder = new ProcessBuilder("bash", "-ec", script).directory(root.toFile());
    Map<String, String> environment = builder.environment();
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("PATH", root.resolve("bin") + ":" + System.getenv("PATH"));
    environment.put("XDG_CACHE_HOME", root.resolve("cache").toString());
    return ChildProcess.run(builder).assertSuccess();
  }
}

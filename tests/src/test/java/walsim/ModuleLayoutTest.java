package walsim;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import walsim.wal.FileIo;

class ModuleLayoutTest {
  private static Path getSourceRoot(ProjectModule module) {
    return Path.of("..", module.getDirectoryName(), "src/main/java");
  }

  @ParameterizedTest
  @EnumSource
  void moduleDirectoryHasExactlyItsPackages(ProjectModule module) {
    assertThat(FileIo.listDirectory(getSourceRoot(module).resolve("walsim")))
        .extracting(directory -> "walsim." + directory.getFileName() + "..")
        .containsExactlyInAnyOrder(ProjectModule.listPackagePatterns(Set.of(module)));
  }

  @Test
  void noModuleHasMoreThanAQuarterOfTheSource() throws IOException {
    var lineCounts = new EnumMap<ProjectModule, Integer>(ProjectModule.class);
    for (ProjectModule module : ProjectModule.values()) {
      try (Stream<Path> entries = Files.walk(getSourceRoot(module))) {
        List<Path> files = entries.filter(Files::isRegularFile).toList();
        lineCounts.put(
            module, files.stream().mapToInt(file -> FileIo.readLines(file).size()).sum());
      }
    }
    int total = lineCounts.values().stream().mapToInt(Integer::intValue).sum();

    assertThat(lineCounts)
        .allSatisfy((_, lineCount) -> assertThat(lineCount).isBetween(1, total / 4));
  }
}

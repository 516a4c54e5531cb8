package walsim.scenario.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.scenario.Scenario;
import walsim.wal.InputException;

/** A library behaves the same in a jar and in a directory. */
@ParameterizedClass
@ValueSource(strings = {"my classes", "my library.jar"})
class LibraryTest {
  private static final String TEXT = "# Größe\nsteps: [crash: primary]\n";

  @Parameter String classPathEntry;
  @TempDir Path directory;
  private URLClassLoader loader;
  private Library library;

  @BeforeEach
  void createClassPathEntry() throws IOException {
    Path root = directory.resolve(classPathEntry);
    if (classPathEntry.endsWith(".jar")) {
      try (FileSystem jar = FileSystems.newFileSystem(root, Map.of("create", "true"))) {
        writeScenarioFiles(jar.getPath("/"));
      }
    } else {
      writeScenarioFiles(root);
    }
    loader = new URLClassLoader(new URL[] {root.toUri().toURL()}, null);
    library = new Library(loader);
  }

  private static void writeScenarioFiles(Path root) throws IOException {
    Path scenarios = root.resolve("walsim/scenarios");
    Files.createDirectories(scenarios.resolve("unlink"));
    Files.writeString(scenarios.resolve("unlink/second.yaml"), TEXT);
    Files.writeString(scenarios.resolve("unlink/first.yaml"), TEXT);
    Files.writeString(scenarios.resolve("unlinked.yaml"), TEXT);
    Files.writeString(scenarios.resolve("broken.yaml"), "steps: [");
    Files.writeString(scenarios.resolve("notes.txt"), "");
  }

  @AfterEach
  void closeClassLoader() throws IOException {
    loader.close();
  }

  @Test
  void namesAreTheYamlFilesInOrder() {
    assertThat(library.listNames())
        .containsExactly("broken", "unlink/first", "unlink/second", "unlinked");
  }

  @Test
  void groupNameLoadsOnlyItsOwnScenarios() {
    assertThat(library.findScenarios("unlink", Dialect.WALSIM))
        .extracting(Scenario::name)
        .containsExactly("unlink/first", "unlink/second");
  }

  @Test
  void nameOrPathLoadsOneScenario() throws IOException {
    String file = Files.writeString(directory.resolve("mine.yml"), TEXT).toString();
    for (String name : new String[] {"unlinked", "unlink/second", file}) {
      assertThat(library.findScenarios(name, Dialect.WALSIM))
          .containsExactly(ScenarioFile.parse(name, TEXT));
    }
  }

  @Test
  void sourceIsTheUnmodifiedTextOfOneFile() {
    assertThat(library.readSingleSource("unlink/first")).isEqualTo(TEXT);
    assertThatThrownBy(() -> library.readSingleSource("unlink"))
        .isInstanceOf(InputException.class)
        .hasMessageEndingWith("one of unlink/first, unlink/second");
  }

  @Test
  void misspelledNameGetsASuggestion() {
    assertThatThrownBy(() -> library.findScenarios("unlnk", Dialect.WALSIM))
        .isInstanceOf(InputException.class)
        .hasMessageEndingWith("did you mean \"unlink\"?");
    assertThatThrownBy(() -> library.readSingleSource("second"))
        .hasMessageEndingWith("did you mean \"unlink/second\"?");
  }
}

package walsim.scenario.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;
import walsim.engine.error.NameSuggester;
import walsim.scenario.Scenario;
import walsim.server.output.TerminalEscaper;
import walsim.wal.FileIo;
import walsim.wal.InputException;

/** The built-in scenarios: the resources {@code NAME.yaml} and {@code GROUP/NAME.yaml}. */
public final class Library {
  private static final String DIRECTORY = "walsim/scenarios/";
  private static final String SUFFIX = ".yaml";

  private final ClassLoader loader;

  Library(ClassLoader loader) {
    this.loader = loader;
  }

  /**
   * Returns the built-in scenario of that name, or all scenarios of that group in name order, or
   * else the scenario in the file at that path.
   */
  public static List<Scenario> find(String nameOrPath) {
    return find(nameOrPath, Dialect.WALSIM);
  }

  /** Does {@link #find(String)}, and reads a file in {@code dialect}. */
  public static List<Scenario> find(String nameOrPath, Dialect dialect) {
    return createBuiltIn().findScenarios(nameOrPath, dialect);
  }

  /** Returns the sorted names of all built-in scenarios. */
  public static List<String> names() {
    return createBuiltIn().listNames();
  }

  /** Returns the YAML text of one built-in scenario. */
  public static String readSource(String name) {
    return createBuiltIn().readSingleSource(name);
  }

  private static Library createBuiltIn() {
    return new Library(Library.class.getClassLoader());
  }

  List<Scenario> findScenarios(String nameOrPath, Dialect dialect) {
    List<String> matches = findMatchingNames(nameOrPath);
    if (!matches.isEmpty()) {
      return matches.stream().map(name -> ScenarioFile.parse(name, loadResource(name))).toList();
    }
    if (!new File(nameOrPath).exists()) {
      throw createUnknownNameError("scenario or file", nameOrPath);
    }
    return List.of(ScenarioFile.read(Path.of(nameOrPath), dialect));
  }

  String readSingleSource(String name) {
    List<String> matches = findMatchingNames(name);
    if (matches.isEmpty()) {
      throw createUnknownNameError("built-in scenario", name);
    }
    if (matches.size() > 1) {
      throw new InputException(name + " is a group; specify one of " + String.join(", ", matches));
    }
    return loadResource(matches.get(0));
  }

  List<String> listNames() {
    URL directory = loader.getResource(DIRECTORY);
    if (directory == null) {
      return List.of();
    }
    return FileIo.call(() -> listFiles(directory)).stream()
        .filter(file -> file.endsWith(SUFFIX))
        .map(file -> file.substring(0, file.length() - SUFFIX.length()))
        .sorted()
        .toList();
  }

  private static List<String> listFiles(URL directory) throws IOException {
    if (directory.openConnection() instanceof JarURLConnection jar) {
      // Do not close the JarFile: the JDK caches it and shares it with all resource readers.
      return jar.getJarFile().stream()
          .filter(entry -> entry.getName().startsWith(DIRECTORY))
          .map(entry -> entry.getName().substring(DIRECTORY.length()))
          .toList();
    }
    Path root = Path.of(URI.create(directory.toString()));
    try (Stream<Path> files = Files.walk(root)) {
      return files
          .map(file -> root.relativize(file).toString().replace(File.separatorChar, '/'))
          .toList();
    }
  }

  private List<String> findMatchingNames(String requestedName) {
    List<String> names = listNames();
    return names.contains(requestedName)
        ? List.of(requestedName)
        : names.stream().filter(name -> name.startsWith(requestedName + "/")).toList();
  }

  private String loadResource(String name) {
    return FileIo.call(() -> {
      try (InputStream in = requireNonNull(loader.getResourceAsStream(DIRECTORY + name + SUFFIX))) {
        return new String(in.readAllBytes(), UTF_8);
      }
    });
  }

  private InputException createUnknownNameError(String kind, String requestedName) {
    var known = new TreeSet<String>();
    String hint = "";
    for (String name : listNames()) {
      known.add(name);
      int slash = name.indexOf('/');
      if (slash >= 0) {
        known.add(name.substring(0, slash));
      }
      if (name.endsWith("/" + requestedName)) {
        hint = NameSuggester.formatSuggestion(name, List.of(name));
      }
    }
    return new InputException(
        TerminalEscaper.escapeText(
            "there is no "
                + kind
                + " \""
                + requestedName
                + "\""
                + (hint.isEmpty() ? NameSuggester.formatSuggestion(requestedName, known) : hint)));
  }
}

package walsim.scenario.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import walsim.engine.settings.Variant;
import walsim.scenario.Expectation;
import walsim.scenario.Scenario;
import walsim.server.output.TerminalEscaper;
import walsim.wal.InputException;

/** Parses a scenario. Every error is an {@link InputException} with file, line and cause. */
public final class ScenarioFile {
  private static final int VERSION = 1;
  private static final int MAX_SIZE = 256 * 1024;
  private static final List<String> KEYS =
      List.of(
          "version",
          "description",
          "settings",
          "nodes",
          "sessions",
          "steps",
          "expect",
          "quiesce",
          "variants",
          "metrics",
          "walsim-only",
          "min-postgres-version");

  private ScenarioFile() {}

  public static Scenario read(Path file) {
    return read(file, Dialect.WALSIM);
  }

  public static Scenario read(Path file, Dialect dialect) {
    String name = file.toString();
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_SIZE + 1);
      requireSizeWithinLimit(name, bytes.length);
      return parse(name, decodeUtf8(name, bytes), dialect);
    } catch (IOException e) {
      String cause =
          e instanceof NoSuchFileException
              ? "there is no such file"
              : e instanceof AccessDeniedException ? "permission denied" : e.getMessage();
      throw new InputException(TerminalEscaper.escapeText("cannot read " + name + ": " + cause), e);
    }
  }

  public static Scenario parse(String name, String text) {
    return parse(name, text, Dialect.WALSIM);
  }

  public static Scenario parse(String name, String text, Dialect dialect) {
    requireSizeWithinLimit(name, text.length());
    YamlNode root = YamlLoader.parse(name, text);
    requireKnownVersion(root);
    Map<String, YamlNode> topLevel = root.parseFields("a scenario", KEYS);
    var topology = new TopologyParser(topLevel, dialect);
    YamlNode steps = topLevel.get("steps");
    if (steps == null) {
      throw root.createError("a scenario needs \"steps\"");
    }
    YamlNode expect = topLevel.get("expect");
    YamlNode description = topLevel.get("description");
    YamlNode walsimOnly = topLevel.get("walsim-only");
    YamlNode minVersion = topLevel.get("min-postgres-version");
    YamlNode quiesce = topLevel.get("quiesce");
    var scenario =
        new Scenario(
            name,
            description == null ? "" : description.parseTextOrEmpty("\"description\"").strip(),
            topology.nodes(),
            topology.sessions(),
            new StepParser(
                    topology,
                    expect == null
                        ? Expectation.SUCCESS
                        : ExpectationParser.parseExpectation(expect))
                .parseSteps(steps),
            YamlNode.parseOptionalList(topLevel.get("variants")).stream()
                .map(ScenarioFile::parseVariant)
                .toList(),
            YamlNode.parseOptionalList(topLevel.get("metrics")).stream()
                .map(ExpectationParser::parseMetric)
                .toList(),
            walsimOnly == null ? null : walsimOnly.parseText("the reason for \"walsim-only\""),
            minVersion == null ? 0 : (int) minVersion.parseInteger("the major version", 14, 999),
            quiesce != null
                && quiesce
                    .parseName("value of \"quiesce\"", List.of("true", "false"))
                    .equals("true"));
    ScenarioValidator.check(scenario);
    return scenario;
  }

  private static void requireSizeWithinLimit(String name, int size) {
    if (size > MAX_SIZE) {
      throw YamlNode.createError(
          name, 1, "a scenario may be at most " + MAX_SIZE / 1024 + " kB long");
    }
  }

  private static String decodeUtf8(String name, byte[] bytes) {
    CharBuffer text = CharBuffer.allocate(bytes.length);
    boolean isMalformed = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes), text, true).isError();
    text.flip();
    if (isMalformed) {
      int line = 1 + (int) text.chars().filter(c -> c == '\n').count();
      throw YamlNode.createError(name, line, "the file is not UTF-8 text");
    }
    return text.toString();
  }

  /** Must precede all other validation, because a newer version may have unknown keys. */
  private static void requireKnownVersion(YamlNode root) {
    for (YamlNode.Entry entry : root.parseEntries("a scenario")) {
      if (entry.name().equals("version")) {
        long version = entry.value().parseInteger("\"version\"", 1, Integer.MAX_VALUE);
        if (version > VERSION) {
          throw entry
              .value()
              .createError(
                  "the file has version " + version + ", and this walsim reads version " + VERSION);
        }
      }
    }
  }

  private static Variant parseVariant(YamlNode element) {
    String name = element.parseText("a variant's name");
    return element.callWithLocation(() -> Variant.ofLabel(name));
  }
}

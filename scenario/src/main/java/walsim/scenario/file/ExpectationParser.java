package walsim.scenario.file;

import static walsim.scenario.file.YamlNode.quoteText;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.InjectionPoint;
import walsim.scenario.Expectation;
import walsim.scenario.Expectation.ExpectedOutcome;

/** Parses the value of an {@code expect} key, and metric names. */
final class ExpectationParser {
  /** The LWLocks that correspond to one of PostgreSQL's. */
  private static final List<String> LWLOCK_NAMES =
      List.of(
          "proc-array",
          "lock-manager",
          "buffer",
          "buffer-mapping",
          "commit-log",
          "subtransactions",
          "two-phase",
          "xid-generator",
          "wal-insert",
          "wal-write");

  private static final Set<String> TRUE = Set.of("true", "True", "TRUE");
  private static final Set<String> FALSE = Set.of("false", "False", "FALSE");

  private ExpectationParser() {}

  static Expectation parseExpectation(YamlNode expect) {
    if (!expect.isMap()) {
      return new Expectation(List.of(parseKeyword(expect)), Map.of());
    }
    Map<String, YamlNode> fields =
        expect.parseFields(
            "\"expect\"", List.of("rows", "tag", "error", "message", "one-of", "at-most"));
    YamlNode atMost = fields.remove("at-most");
    YamlNode oneOf = fields.remove("one-of");
    List<ExpectedOutcome> expected;
    if (oneOf == null) {
      expected =
          List.of(
              fields.isEmpty() && atMost != null
                  ? new Expectation.Succeeds()
                  : parseExpectedOutcome(expect, fields));
    } else if (fields.isEmpty()) {
      expected =
          oneOf.parseNonEmptyList("\"one-of\"").stream()
              .map(ExpectationParser::parseAlternative)
              .toList();
    } else {
      throw expect.createError(
          quoteText(fields.keySet().iterator().next()) + " belongs inside \"one-of\"");
    }
    return new Expectation(expected, atMost == null ? Map.of() : parseMetricLimits(atMost));
  }

  /** Parses the value of an {@code until} key. */
  static Expectation parsePolledExpectation(YamlNode until) {
    Expectation expectation = parseExpectation(until);
    if (expectation.allowsWaiting()) {
      throw until.createError("\"until\" cannot have \"waits\" or \"any\"");
    }
    return new Expectation(expectation.oneOf(), expectation.atMost(), true);
  }

  static String parseMetric(YamlNode name) {
    var metrics = new ArrayList<String>();
    for (InjectionPoint point : InjectionPoint.values()) {
      metrics.add(point.label());
    }
    LWLOCK_NAMES.forEach(lockName -> metrics.add(lockName + "-exclusive"));
    return name.parseName("metric", metrics);
  }

  private static ExpectedOutcome parseAlternative(YamlNode alternative) {
    return alternative.isMap()
        ? parseExpectedOutcome(
            alternative,
            alternative.parseFields("a choice", List.of("rows", "tag", "error", "message")))
        : parseKeyword(alternative);
  }

  private static ExpectedOutcome parseKeyword(YamlNode keyword) {
    if (keyword.isList()) {
      throw keyword.createError(
          "an expectation cannot be a list; write {rows: [...]} or {one-of: [...]}");
    }
    return switch (keyword.parseName("expectation", List.of("ok", "waits", "any"))) {
      case "ok" -> new Expectation.Succeeds();
      case "waits" -> new Expectation.Waits();
      default -> new Expectation.AnyOutcome();
    };
  }

  private static ExpectedOutcome parseExpectedOutcome(
      YamlNode location, Map<String, YamlNode> fields) {
    if (fields.isEmpty()) {
      throw location.createError("this expectation is empty");
    }
    YamlNode tag = fields.get("tag");
    if (tag != null) {
      if (fields.size() > 1) {
        throw location.createError("\"tag\" cannot be combined with rows or an error");
      }
      return new Expectation.HasTag(tag.parseText("the tag"));
    }
    YamlNode rows = fields.get("rows");
    if (rows != null) {
      if (fields.size() > 1) {
        throw location.createError(
            "a step cannot both return rows and fail; \"one-of\" allows either");
      }
      return new Expectation.HasRows(
          rows.parseList("\"rows\"").stream().map(ExpectationParser::parseRow).toList());
    }
    YamlNode error = fields.get("error");
    YamlNode message = fields.get("message");
    return new Expectation.Fails(
        error == null ? "" : parseSqlState(error),
        message == null ? "" : message.parseText("the message"));
  }

  private static List<@Nullable String> parseRow(YamlNode row) {
    var values = new ArrayList<@Nullable String>();
    for (YamlNode cell : row.parseNonEmptyList("each row, as in [[1, 10], [2, 20]],")) {
      values.add(cell.isNull() ? null : parseValue(cell));
    }
    return Collections.unmodifiableList(values);
  }

  private static String parseValue(YamlNode cell) {
    if (cell.isPlainScalarIn(TRUE)) {
      return "t";
    }
    return cell.isPlainScalarIn(FALSE) ? "f" : cell.parseTextOrEmpty("a value");
  }

  private static String parseSqlState(YamlNode error) {
    String state = error.parseText("the error");
    if (!state.matches("[0-9A-Z]{5}")) {
      throw error.createError(
          quoteText(state)
              + " is not a SQLSTATE such as 40001 or 55P03; use \"message\" to match text");
    }
    return state;
  }

  private static Map<String, Long> parseMetricLimits(YamlNode atMost) {
    var bounds = new LinkedHashMap<String, Long>();
    for (YamlNode.Entry entry : atMost.parseEntries("\"at-most\"")) {
      bounds.put(
          parseMetric(entry.key()), entry.value().parseInteger("a bound", 0, Integer.MAX_VALUE));
    }
    return Collections.unmodifiableMap(bounds);
  }
}

package walsim.support;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.jr.ob.JSON;
import walsim.wal.Lsn;

/** A parsed JSON object of a command's output, which tests read by key as a user's script does. */
public record JsonDocument(Map<String, @Nullable Object> fields) {

  public static JsonDocument parse(String json) {
    return new JsonDocument(JSON.std.mapFrom(json));
  }

  public Set<String> keys() {
    return fields.keySet();
  }

  public boolean has(String key) {
    return fields.get(key) != null;
  }

  public String getString(String key) {
    return String.valueOf(fields.get(key));
  }

  public boolean getBoolean(String key) {
    return Objects.equals(fields.get(key), true);
  }

  /** A number, or 0 if it is absent. */
  public long getLong(String key) {
    return fields.get(key) instanceof Number number ? number.longValue() : 0;
  }

  public long getLsn(String key) {
    return Lsn.parse(getString(key));
  }

  /** A nested object, or an empty one. */
  public JsonDocument getObject(String key) {
    return of(fields.get(key));
  }

  /** The sum of all numbers in this object. */
  public long sumValues() {
    long sum = 0;
    for (String key : fields.keySet()) {
      sum += getLong(key);
    }
    return sum;
  }

  /** A list of numbers, or an empty one. */
  public List<Long> getLongs(String key) {
    var numbers = new ArrayList<Long>();
    if (fields.get(key) instanceof List<?> elements) {
      for (Object element : elements) {
        numbers.add(((Number) element).longValue());
      }
    }
    return numbers;
  }

  /** A list of texts, or an empty one. */
  public List<String> getStrings(String key) {
    return fields.get(key) instanceof List<?> elements
        ? elements.stream().map(String::valueOf).toList()
        : List.of();
  }

  /** A list of objects, or an empty one. */
  public List<JsonDocument> getObjects(String key) {
    var reports = new ArrayList<JsonDocument>();
    if (fields.get(key) instanceof List<?> elements) {
      for (Object element : elements) {
        reports.add(of(element));
      }
    }
    return reports;
  }

  private static JsonDocument of(@Nullable Object value) {
    var fields = new LinkedHashMap<String, @Nullable Object>();
    if (value instanceof Map<?, ?> map) {
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        fields.put(String.valueOf(entry.getKey()), entry.getValue());
      }
    }
    return new JsonDocument(fields);
  }

  /** Returns a line for each object of the array {@code key}, with its values of {@code names}. */
  public List<String> joinFields(String key, String... names) {
    return getObjects(key).stream()
        .map(object -> Stream.of(names).map(object::getString).collect(Collectors.joining(" ")))
        .toList();
  }
}

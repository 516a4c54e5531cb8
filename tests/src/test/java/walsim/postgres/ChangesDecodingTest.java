package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import walsim.support.JsonDocument;

/** Compares {@code walsim changes} with test_decoding. */
@NeedsPostgres
class ChangesDecodingTest {
  private static final String NAME = "(?:\\w++|\"(?:[^\"]++|\"\")*+\")";
  private static final Pattern TABLE = Pattern.compile(NAME + "\\." + NAME);
  private static final Pattern CHANGE =
      Pattern.compile("table (.*?): (INSERT|UPDATE|DELETE|TRUNCATE):(.*)", Pattern.DOTALL);
  private static final Pattern COLUMN =
      Pattern.compile(
          "\\G (?:(old-key:|new-tuple:)|(" + NAME + ")\\[.*?]:(?:B?'((?:[^']++|'')*+)'|(\\S++)))");

  /** Null values are absent from the rows, as they are from test_decoding's old rows. */
  private record Change(
      long xid,
      String table,
      String operation,
      Map<String, Object> old,
      Map<String, Object> current) {}

  @Test
  void changesOfRandomLoadEqualThoseOfTestDecoding() {
    try (var recording = new ChangeRecording("logical")) {
      recording.client.runScriptResource("changes-schema.sql");
      recording.client.runSql(
          """
          select format('alter table %s replica identity full', oid::regclass)
            from pg_class where relkind = 'r' and oid >= 16384 \\gexec
          select from pg_create_logical_replication_slot('test', 'test_decoding');
          """);
      recording.takeBase("");
      RandomRowLoad.run(recording, true);

      List<Change> expected = readTestDecoding(recording);
      List<Change> actual =
          recording.listChanges().stream()
              .filter(change -> !change.getString("operation").equals("drop"))
              .map(ChangesDecodingTest::convertChange)
              .toList();

      assertThat(expected).extracting(Change::operation).contains("insert", "update", "delete");
      for (int i = 0; i < Math.min(actual.size(), expected.size()); i++) {
        assertThat(actual.get(i)).as("change %d", i).isEqualTo(expected.get(i));
      }
      assertThat(actual.size()).isEqualTo(expected.size());
    }
  }

  private static Change convertChange(JsonDocument change) {
    return new Change(
        change.getLong("xid"),
        change.getString("table"),
        change.getString("operation"),
        readNonNullValues(change, "old"),
        readNonNullValues(change, "new"));
  }

  private static Map<String, Object> readNonNullValues(JsonDocument change, String key) {
    var values = new TreeMap<String, Object>();
    if (change.fields().get(key) != null) {
      values.putAll(change.getObject(key).fields());
      values.values().removeIf(value -> value == null);
    }
    return values;
  }

  private static List<Change> readTestDecoding(ChangeRecording recording) {
    String lines =
        recording.client.runSql(
            """
            set client_encoding = 'UTF8';
            select json_build_object('xid', xid::text::bigint, 'data', data)
              from pg_logical_slot_get_changes('test', null, null) where data like 'table %'
            """);
    var changes = new ArrayList<Change>();
    lines
        .lines()
        .map(JsonDocument::parse)
        .forEach(line -> {
          Matcher change = CHANGE.matcher(line.getString("data"));
          assertThat(change.matches()).as(line.toString()).isTrue();
          for (Matcher table = TABLE.matcher(change.group(1)); table.find(); ) {
            changes.add(
                parseChange(line.getLong("xid"), table.group(), change.group(2), change.group(3)));
          }
        });
    return changes;
  }

  private static Change parseChange(long xid, String table, String operation, String columns) {
    var old = new TreeMap<String, Object>();
    var current = new TreeMap<String, Object>();
    Map<String, Object> row = operation.equals("DELETE") ? old : current;
    for (Matcher column = COLUMN.matcher(columns); column.find(); ) {
      if (column.group(1) != null) {
        row = column.group(1).equals("old-key:") ? old : current;
        continue;
      }
      String name = column.group(2).replaceAll("^\"|\"\\z", "").replace("\"\"", "\"");
      if (column.group(3) != null) {
        row.put(name, column.group(3).replace("''", "'"));
      } else if (column.group(4).equals("unchanged-toast-datum")) {
        row.put(name, old.get(name));
      } else if (!column.group(4).equals("null")) {
        row.put(name, column.group(4));
      }
    }
    return new Change(xid, table, operation.toLowerCase(Locale.ROOT), old, current);
  }
}

package walsim.scenario;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import walsim.sql.SqlParser;
import walsim.sql.SqlScript;
import walsim.sql.Statement;

/** The references to saved values, of the form {@code :'name'}, in SQL and in settings. */
public final class Variables {
  private static final Pattern SETTING_REFERENCE = Pattern.compile("([^=]*=) *:'([^']*)' *");

  private Variables() {}

  /** Returns the names that the SQL or the settings of {@code action} refer to. */
  public static List<String> listNames(Action action) {
    var names = new ArrayList<String>();
    if (action instanceof Action.Query query) {
      for (Statement statement : query.statements()) {
        SqlScript.substituteVariables(
            statement.text(),
            name -> {
              names.add(name);
              return "";
            });
      }
    } else if (action instanceof Action.Configure configure) {
      for (String assignment : configure.settings()) {
        Matcher reference = SETTING_REFERENCE.matcher(assignment);
        if (reference.matches()) {
          names.add(reference.group(2));
        }
      }
    }
    return names;
  }

  /** Whether the value of the {@code name=value} pair is a reference. */
  public static boolean isReference(String assignment) {
    return SETTING_REFERENCE.matcher(assignment).matches();
  }

  /** Returns {@code sql} with a literal for each reference. A missing value is an empty string. */
  public static String bindSql(String sql, Map<String, String> savedValues) {
    return SqlScript.substituteVariables(sql, name -> savedValues.getOrDefault(name, ""));
  }

  /** Returns {@code statement} as {@link #bindSql} changes it, parsed again if necessary. */
  public static Statement bindStatement(Statement statement, Map<String, String> savedValues) {
    String text = bindSql(statement.text(), savedValues);
    return text.equals(statement.text()) ? statement : SqlParser.parse(text).getFirst();
  }

  /** Returns the {@code name=value} pairs with each reference replaced by its value. */
  public static List<String> bindSettings(List<String> settings, Map<String, String> savedValues) {
    var bound = new ArrayList<String>();
    for (String assignment : settings) {
      Matcher reference = SETTING_REFERENCE.matcher(assignment);
      bound.add(
          reference.matches()
              ? reference.group(1) + savedValues.getOrDefault(reference.group(2), "")
              : assignment);
    }
    return bound;
  }
}

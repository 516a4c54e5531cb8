package walsim.analysis.query;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import walsim.engine.settings.SessionSettings;
import walsim.engine.settings.Setting;
import walsim.sql.QualifiedName;

/** The schemas in which an unqualified name is looked up, in order (recomputeNamespacePath). */
final class SearchPath {
  static final List<String> DEFAULT =
      List.of(QualifiedName.SYSTEM_SCHEMA, QualifiedName.USER_SCHEMA);

  private static final String ELEMENT = "\"((?:[^\"]++|\"\")*+)\"|[^,\\s]++";

  private SearchPath() {}

  /** Returns the schemas of a session's search_path, after pg_catalog unless it names that. */
  static List<String> listSchemas(SessionSettings settings) {
    var schemas = new ArrayList<String>();
    Matcher element = Pattern.compile(ELEMENT).matcher(settings.getText(Setting.SEARCH_PATH));
    while (element.find()) {
      String quoted = element.group(1);
      String name =
          quoted != null ? quoted.replace("\"\"", "\"") : element.group().toLowerCase(Locale.ROOT);
      schemas.add(name.equals("$user") ? settings.getText(Setting.SESSION_AUTHORIZATION) : name);
    }
    if (!schemas.contains(QualifiedName.SYSTEM_SCHEMA)) {
      schemas.addFirst(QualifiedName.SYSTEM_SCHEMA);
    }
    return schemas;
  }
}

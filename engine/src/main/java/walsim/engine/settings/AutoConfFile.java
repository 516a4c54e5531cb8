package walsim.engine.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import walsim.engine.runtime.Disk;
import walsim.wal.InputException;

/** The file of ALTER SYSTEM: comment lines, and lines of the form {@code name = 'value'}. */
final class AutoConfFile {
  private static final int MAX_BYTES = 1 << 20;

  private AutoConfFile() {}

  /**
   * Returns the text of each stored value; nothing if the file does not exist.
   *
   * @throws InputException if a line is not a valid assignment
   */
  static EnumMap<Setting, String> read(Disk disk, String displayPath) {
    var values = new EnumMap<Setting, String>(Setting.class);
    long size = disk.size(Configuration.FILE_NAME);
    if (size > MAX_BYTES) {
      throw new InputException(displayPath + " is larger than " + MAX_BYTES + " bytes");
    }
    if (size <= 0) {
      return values;
    }
    List<String> lines = new String(disk.readAll(Configuration.FILE_NAME), UTF_8).lines().toList();
    for (int index = 0; index < lines.size(); index++) {
      String line = lines.get(index).strip();
      if (line.isEmpty() || line.startsWith("#")) {
        continue;
      }
      try {
        int equalsIndex = line.indexOf('=');
        if (equalsIndex < 0) {
          throw new InputException("expected name = 'value'");
        }
        Setting setting = Setting.ofLabel(line.substring(0, equalsIndex).strip());
        String value = line.substring(equalsIndex + 1).replace("\\\\", "\\");
        Settings.DEFAULTS.with(setting, value);
        values.put(setting, Settings.unquote(value));
      } catch (InputException error) {
        throw new InputException(
            displayPath + ", line " + (index + 1) + ": " + error.getMessage(), error);
      }
    }
    return values;
  }

  static void write(Disk disk, Map<Setting, String> values) {
    var text = new StringBuilder("# ALTER SYSTEM rewrites this file.\n");
    values.forEach((setting, value) ->
        text.append(setting.label())
            .append(" = '")
            .append(value.replace("\\", "\\\\").replace("'", "''"))
            .append("'\n"));
    disk.replace(Configuration.FILE_NAME, text.toString().getBytes(UTF_8));
  }
}

package walsim.wal.segment;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import walsim.wal.FileIo;
import walsim.wal.InputException;

/**
 * A backup's {@code tablespace_map}, which gives each tablespace's location (read_tablespace_map).
 */
public final class TablespaceMap {
  public static final String FILE = "tablespace_map";

  public static final int MAX_FILE_SIZE = 1 << 20;

  private TablespaceMap() {}

  /** Each tablespace's directory by its OID; empty if {@code directory} has no map. */
  public static Map<String, Path> read(Path directory) {
    Path file = directory.resolve(FILE);
    return Files.exists(file) ? parse(file, FileIo.readBounded(file, MAX_FILE_SIZE)) : Map.of();
  }

  /** Parses {@code bytes}, the contents of {@code file}. */
  public static Map<String, Path> parse(Path file, byte[] bytes) {
    var locations = new TreeMap<String, Path>();
    String text = new String(bytes, UTF_8);
    var entry = new StringBuilder();
    for (int index = 0; index < text.length(); index++) {
      char next = text.charAt(index);
      if (next == '\\' && index + 1 < text.length()) {
        entry.append(text.charAt(++index));
      } else if (next != '\n' && next != '\r') {
        entry.append(next);
      } else if (!entry.isEmpty()) {
        String[] fields = entry.toString().split(" ", 2);
        if (fields.length < 2 || !fields[0].matches("\\d+") || !fields[1].matches("[^\0]+")) {
          throw createEntryError(file, locations.size());
        }
        locations.put(fields[0], file.resolveSibling("pg_tblspc").resolve(fields[1]));
        entry.setLength(0);
      }
    }
    if (!entry.isEmpty()) {
      throw createEntryError(file, locations.size());
    }
    return locations;
  }

  private static InputException createEntryError(Path file, int index) {
    return new InputException(
        file
            + ", entry "
            + (index + 1)
            + ": expected an OID, a space, a directory and a line end; restore the file from the backup");
  }
}

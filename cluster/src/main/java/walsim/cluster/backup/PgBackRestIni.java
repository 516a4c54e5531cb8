package walsim.cluster.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.jr.ob.JSON;
import walsim.wal.InputException;
import walsim.wal.UnsupportedBackupException;

/**
 * Reads pgBackRest's {@code backup.info}, {@code archive.info} and {@code backup.manifest}: INI
 * files with JSON values, a checksum, and a second copy that is used if the first is damaged.
 */
final class PgBackRestIni {
  private static final String COPY_SUFFIX = ".copy";
  private static final String CHECKSUM_KEY = "backrest-checksum";
  private static final int SUPPORTED_FORMAT = 5;

  /** The header that OpenSSL's salted format, and so an encrypted repository, gives each file. */
  private static final byte[] ENCRYPTION_MAGIC = "Salted__".getBytes(UTF_8);

  private final Path file;
  private final Map<String, Map<String, String>> sections = new HashMap<>();

  private PgBackRestIni(Path file) {
    this.file = file;
    byte[] bytes = JsonFields.readBytes(file);
    int magicLength = Math.min(bytes.length, ENCRYPTION_MAGIC.length);
    if (Arrays.equals(ENCRYPTION_MAGIC, Arrays.copyOf(bytes, magicLength))) {
      throw new UnsupportedBackupException(
          file
              + " is in an encrypted pgBackRest repository, which walsim cannot read: run"
              + " pgbackrest restore --pg1-path=DIR for the base, and pgbackrest archive-get for"
              + " each WAL segment");
    }
    String checksum = parseSections(new String(bytes, UTF_8));
    JsonFields header = getSection("backrest");
    if (!header.getString(CHECKSUM_KEY).equals(checksum)) {
      throw JsonFields.createDamageError(file, "does not match its own checksum");
    }
    if (header.getCount("backrest-format") != SUPPORTED_FORMAT) {
      throw new UnsupportedBackupException(
          file
              + " has pgBackRest's format "
              + header.getCount("backrest-format")
              + ", and walsim reads format 5: run pgbackrest restore --pg1-path=DIR, and give"
              + " --base DIR");
    }
  }

  static boolean exists(Path file) {
    return Files.exists(file) || Files.exists(getCopy(file));
  }

  static PgBackRestIni read(Path file) {
    try {
      return new PgBackRestIni(file);
    } catch (UnsupportedBackupException e) {
      throw e;
    } catch (InputException e) {
      try {
        return new PgBackRestIni(getCopy(file));
      } catch (InputException copyFailure) {
        e.addSuppressed(copyFailure);
        throw e;
      }
    }
  }

  private static Path getCopy(Path file) {
    return file.resolveSibling(file.getFileName() + COPY_SUFFIX);
  }

  /** Returns the SHA-1 of the contents as one JSON object, without the checksum's own entry. */
  private String parseSections(String text) {
    MessageDigest digest = ChecksumAlgorithm.SHA1.createDigest();
    String section = "";
    String digestedSection = null;
    for (Iterator<String> lines = text.lines().iterator(); lines.hasNext(); ) {
      String line = lines.next();
      if (line.startsWith("[") && line.endsWith("]")) {
        section = line.substring(1, line.length() - 1);
      } else if (!line.isBlank()) {
        int separator = findSeparator(line);
        String key = line.substring(0, separator);
        String value = line.substring(separator + 1);
        Map<String, String> entries = sections.computeIfAbsent(section, _ -> new LinkedHashMap<>());
        entries.put(key, value);
        BackupPaths.requireFileCount(entries.size(), file);
        if (!key.equals(CHECKSUM_KEY)) {
          String opening =
              section.equals(digestedSection)
                  ? ","
                  : (digestedSection == null ? "{\"" : "},\"") + section + "\":{";
          digest.update((opening + "\"" + escapeKey(key) + "\":" + value).getBytes(UTF_8));
          digestedSection = section;
        }
      }
    }
    digest.update("}}".getBytes(UTF_8));
    return ChecksumAlgorithm.formatDigest(digest);
  }

  /** A key that is a file name may contain equals signs, and its value is always an object. */
  private int findSeparator(String line) {
    int beforeObject = line.endsWith("}") ? line.lastIndexOf("={") : -1;
    int separator = beforeObject >= 0 ? beforeObject : line.indexOf('=');
    if (separator < 0) {
      throw JsonFields.createDamageError(file, "has a line that is neither a section nor an entry");
    }
    return separator;
  }

  private static String escapeKey(String key) {
    return key.replace("\\", "\\\\").replace("\"", "\\\"").replace("\t", "\\t");
  }

  Path file() {
    return file;
  }

  Set<String> listKeys(String section) {
    return sections.getOrDefault(section, Map.of()).keySet();
  }

  /** Parses all values of {@code section}, which is empty if the file does not have it. */
  JsonFields getSection(String section) {
    var values = new HashMap<String, Object>();
    for (String key : listKeys(section)) {
      values.put(key, parseValue(section, key));
    }
    return new JsonFields(values, file);
  }

  JsonFields getObject(String section, String key) {
    return JsonFields.of(parseValue(section, key), file);
  }

  private @Nullable Object parseValue(String section, String key) {
    try {
      return JSON.std.anyFrom(sections.getOrDefault(section, Map.of()).getOrDefault(key, "null"));
    } catch (JacksonException e) {
      throw JsonFields.createSyntaxError(file, e);
    }
  }
}

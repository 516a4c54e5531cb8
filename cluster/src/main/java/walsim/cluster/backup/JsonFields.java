package walsim.cluster.backup;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.jr.ob.JSON;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.Lsn;

/** A JSON object from a backup's metadata. A missing or mistyped field is bad input. */
record JsonFields(Map<?, ?> values, Path source) {
  private static final int MAX_FILE_SIZE = 512 << 20;

  /** Throws {@link InputException} unless {@code value} is an object. */
  static JsonFields of(@Nullable Object value, Path source) {
    if (value instanceof Map<?, ?> map) {
      return new JsonFields(map, source);
    }
    throw createDamageError(source, "lacks an expected JSON object");
  }

  static JsonFields read(Path file) {
    try {
      return of(JSON.std.anyFrom(readBytes(file)), file);
    } catch (JacksonException e) {
      throw createSyntaxError(file, e);
    }
  }

  /** Reads a metadata file of up to 512 MB. */
  static byte[] readBytes(Path file) {
    if (!Files.isRegularFile(file)) {
      throw createDamageError(file, "is missing");
    }
    return FileIo.readBounded(file, MAX_FILE_SIZE);
  }

  static InputException createSyntaxError(Path file, JacksonException cause) {
    return createDamageError(file, "is not valid JSON (" + cause.getOriginalMessage() + ")");
  }

  static InputException createDamageError(Path file, String defect) {
    return new InputException(
        file + " " + defect + ": restore it from another copy, or use another backup");
  }

  boolean has(String key) {
    return values.get(key) != null;
  }

  boolean isTrue(String key) {
    return values.get(key) instanceof Boolean flag && flag;
  }

  String getString(String key) {
    if (values.get(key) instanceof String text) {
      return text;
    }
    throw createFieldError(key);
  }

  /** Returns a string that matches {@code pattern}. */
  String getString(String key, Pattern pattern) {
    String text = getString(key);
    if (!pattern.matcher(text).matches()) {
      throw createFieldError(key);
    }
    return text;
  }

  /** Returns the low 64 bits of a number, so that an unsigned one keeps its bits. */
  long getBits(String key) {
    if (values.get(key) instanceof Number number) {
      return number.longValue();
    }
    throw createFieldError(key);
  }

  /** Returns a number from 0 to 2^50, so that sums of sizes and offsets cannot overflow. */
  long getCount(String key) {
    long count = getBits(key);
    if (count < 0 || count > 1L << 50) {
      throw createFieldError(key);
    }
    return count;
  }

  long getCount(String key, long defaultValue) {
    return has(key) ? getCount(key) : defaultValue;
  }

  long getLsn(String key) {
    try {
      return Lsn.parse(getString(key));
    } catch (InputException _) {
      throw createFieldError(key);
    }
  }

  JsonFields getObject(String key) {
    return of(values.get(key), source);
  }

  List<?> getList(String key) {
    if (values.get(key) instanceof List<?> list) {
      return list;
    }
    throw createFieldError(key);
  }

  List<String> listKeys() {
    return values.keySet().stream().map(String::valueOf).toList();
  }

  private InputException createFieldError(String key) {
    return createDamageError(source, "has no valid value for \"" + key + "\"");
  }
}

package walsim.cluster.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.jr.ob.JSON;
import walsim.wal.Lsn;
import walsim.wal.segment.BackupLabel;

/** Reads the {@code backup_manifest} that pg_basebackup writes (json_parse_manifest). */
final class BackupManifestReader {
  static final String FILE = "backup_manifest";

  private static final Pattern ALGORITHM = Pattern.compile("CRC32C|SHA(224|256|384|512)");
  private static final Pattern HEX_BYTES = Pattern.compile("(?:\\p{XDigit}{2})++");

  private final Path file;
  private final Map<String, BackupManifest.Entry> entries = new HashMap<>();
  private final JsonFields fields;

  BackupManifestReader(Path file) {
    this.file = file;
    byte[] bytes = JsonFields.readBytes(file);
    try (JsonParser parser = JSON.std.createParser(bytes)) {
      this.fields = readObject(parser);
    } catch (JacksonException e) {
      throw JsonFields.createSyntaxError(file, e);
    }
    requireChecksum(bytes);
  }

  /**
   * Reads the manifest in {@code directory}. Empty if there is none, or only that of an earlier
   * backup from which the cluster was restored.
   */
  static Optional<BackupManifest> readIfCurrent(Path directory, Backup backup) {
    Optional<BackupLabel> label = backup.readLabel();
    if (label.isEmpty() || !Files.exists(directory.resolve(FILE))) {
      return Optional.empty();
    }
    var reader = new BackupManifestReader(directory.resolve(FILE));
    long manifestStartLsn = reader.getBounds().startLsn();
    if (manifestStartLsn != label.get().startLsn()) {
      return Optional.empty();
    }
    boolean hasChecksums =
        reader.entries.values().stream().allMatch(entry -> entry.algorithm() != null);
    return Optional.of(new BackupManifest(reader.entries, hasChecksums, false));
  }

  BackupBounds getBounds() {
    long startLsn = Lsn.MAX;
    long endLsn = Lsn.NONE;
    int endTimeline = 0;
    for (Object element : fields.getList("WAL-Ranges")) {
      JsonFields range = JsonFields.of(element, file);
      startLsn = Math.min(startLsn, range.getLsn("Start-LSN"));
      if (range.getLsn("End-LSN") > endLsn) {
        endLsn = range.getLsn("End-LSN");
        endTimeline = (int) range.getCount("Timeline");
      }
    }
    if (endLsn == Lsn.NONE) {
      throw JsonFields.createDamageError(file, "has no WAL range");
    }
    long systemId = fields.has("System-Identifier") ? fields.getBits("System-Identifier") : 0;
    return new BackupBounds(systemId, startLsn, endLsn, endTimeline);
  }

  /** Streams the list of files, which would take several times the memory as a tree. */
  private JsonFields readObject(JsonParser parser) {
    var values = new HashMap<String, Object>();
    if (parser.nextToken() == JsonToken.START_OBJECT) {
      for (String key = parser.nextName(); key != null; key = parser.nextName()) {
        if (parser.nextToken() == JsonToken.START_ARRAY && key.equals("Files")) {
          while (parser.nextToken() != JsonToken.END_ARRAY) {
            addEntry(JsonFields.of(JSON.std.anyFrom(parser), file));
          }
        } else {
          values.put(key, JSON.std.anyFrom(parser));
        }
      }
    }
    return new JsonFields(values, file);
  }

  private void addEntry(JsonFields entry) {
    String path =
        entry.has("Path")
            ? entry.getString("Path")
            : new String(
                HexFormat.of().parseHex(entry.getString("Encoded-Path", HEX_BYTES)), UTF_8);
    ChecksumAlgorithm algorithm =
        entry.has("Checksum-Algorithm")
            ? ChecksumAlgorithm.valueOf(entry.getString("Checksum-Algorithm", ALGORITHM))
            : null;
    String checksum = algorithm == null ? "" : entry.getString("Checksum").toLowerCase(Locale.ROOT);
    entries.put(
        BackupPaths.normalize(path, file),
        new BackupManifest.Entry(entry.getCount("Size"), algorithm, checksum));
    BackupPaths.requireFileCount(entries.size(), file);
  }

  /** The last line has the SHA-256 of all lines before it. */
  private void requireChecksum(byte[] bytes) {
    int lastLineStart = bytes.length - 1;
    while (lastLineStart > 0 && bytes[lastLineStart - 1] != '\n') {
      lastLineStart--;
    }
    MessageDigest digest = ChecksumAlgorithm.SHA256.createDigest();
    digest.update(bytes, 0, Math.max(0, lastLineStart));
    if (!ChecksumAlgorithm.formatDigest(digest)
        .equalsIgnoreCase(fields.getString("Manifest-Checksum"))) {
      throw JsonFields.createDamageError(file, "does not match its own checksum");
    }
  }
}

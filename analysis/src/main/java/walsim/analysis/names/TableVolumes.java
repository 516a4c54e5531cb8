package walsim.analysis.names;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;

/**
 * The bytes of WAL that some records wrote for each table. An index or a TOAST table counts for its
 * table, and a file without a known name for itself.
 */
public final class TableVolumes {
  /** One table's part of the volume. */
  public record TableBytes(String table, long bytes) {}

  /** The volume of a file, whose name is looked up at the last record. */
  private static final class FileVolume {
    long bytes;
    long lastLsn;
  }

  private final Map<RelFileLocator, FileVolume> volumesByFile = new HashMap<>();

  /** Ignores a record without blocks. */
  public void addRecord(WalRecord record) {
    RelFileLocator file = record.findLocator();
    if (file != null) {
      addBytes(file, record.length(), record.lsn());
    }
  }

  public void addAll(TableVolumes other) {
    other.volumesByFile.forEach((file, volume) -> addBytes(file, volume.bytes, volume.lastLsn));
  }

  private void addBytes(RelFileLocator file, long bytes, long lsn) {
    FileVolume volume = volumesByFile.computeIfAbsent(file, _ -> new FileVolume());
    volume.bytes += bytes;
    volume.lastLsn = Math.max(volume.lastLsn, lsn);
  }

  /** Lists the tables of all {@code parts}, largest first. A name may differ between parts. */
  public static List<TableBytes> listTables(List<TableVolumes> parts, NameHistory names) {
    var bytesByTable = new HashMap<String, Long>();
    for (TableVolumes part : parts) {
      part.volumesByFile.forEach((file, volume) -> {
        RelationName name = names.findFileName(file, volume.lastLsn);
        bytesByTable.merge(
            name == null ? file.toString() : name.getOwner().toString(), volume.bytes, Long::sum);
      });
    }
    return bytesByTable.entrySet().stream()
        .map(entry -> new TableBytes(entry.getKey(), entry.getValue()))
        .sorted(
            Comparator.comparingLong(TableBytes::bytes).reversed().thenComparing(TableBytes::table))
        .toList();
  }

  /** Returns null if no record had a block. */
  public @Nullable String findLargestTable(NameHistory names) {
    return volumesByFile.isEmpty() ? null : listTables(List.of(this), names).getFirst().table();
  }
}

package walsim.postgres;

import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import tools.jackson.jr.ob.JSON;
import walsim.support.JsonDocument;
import walsim.wal.WalLayout;

/**
 * Repacks a plain backup into the layout that WAL-G's source code writes, since Debian does not
 * package the program: numbered parts with absolute member names, separate parts for the label and
 * the control file, a list of each part's files, and a sentinel.
 */
final class WalgLayout {
  private WalgLayout() {}

  /** Returns the backup's directory below {@code repository}. */
  static Path writeBackup(Path plain, Path repository) throws IOException {
    JsonDocument range =
        JsonDocument.parse(Files.readString(plain.resolve("backup_manifest")))
            .getObjects("WAL-Ranges")
            .getFirst();
    String name =
        "base_" + new WalLayout(1 << 20).formatSegmentName(1, range.getLsn("Start-LSN") >> 20);
    Path backup = repository.resolve("basebackups_005").resolve(name);
    Path parts = Files.createDirectories(backup.resolve("tar_partitions"));
    var pathsByPart = new TreeMap<String, List<String>>();
    try (Stream<Path> files = Files.walk(plain, FileVisitOption.FOLLOW_LINKS)) {
      files
          .map(file -> "/" + plain.relativize(file))
          .filter(path -> !path.matches("/|/pg_wal/.*|/backup_manifest"))
          .forEach(path ->
              pathsByPart.computeIfAbsent(choosePart(path), _ -> new ArrayList<>()).add(path));
    }
    for (Map.Entry<String, List<String>> part : pathsByPart.entrySet()) {
      writePart(parts.resolve(part.getKey()), plain, part.getValue());
    }
    pathsByPart.remove(choosePart("/global/pg_control"));
    Files.writeString(
        backup.resolve("files_metadata.json"),
        JSON.std.asString(Map.of("TarFileSets", pathsByPart)));
    Files.writeString(
        backup.resolveSibling(name + "_backup_stop_sentinel.json"),
        JSON.std.asString(
            Map.of("LSN", range.getLsn("Start-LSN"), "FinishLSN", range.getLsn("End-LSN"))));
    return backup;
  }

  private static String choosePart(String path) {
    return switch (path) {
      case "/global/pg_control" -> "pg_control.tar.lz4";
      case "/backup_label" -> "backup_label.tar.lz4";
      default -> path.startsWith("/pg_tblspc/") ? "part_002.tar.lz4" : "part_001.tar.lz4";
    };
  }

  private static void writePart(Path part, Path plain, List<String> paths) throws IOException {
    try (var tar =
        new TarArchiveOutputStream(new LZ4FrameOutputStream(Files.newOutputStream(part)))) {
      for (String path : paths) {
        Path file = plain.resolve(path.substring(1));
        boolean directory = Files.isDirectory(file);
        var entry =
            new TarArchiveEntry(
                path, directory ? TarConstants.LF_DIR : TarConstants.LF_NORMAL, true);
        byte[] contents = directory ? new byte[0] : Files.readAllBytes(file);
        entry.setSize(contents.length);
        tar.putArchiveEntry(entry);
        tar.write(contents);
        tar.closeArchiveEntry();
      }
    }
  }
}

package walsim.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Properties;
import java.util.TreeMap;
import walsim.wal.CompressedFiles;
import walsim.wal.FileIo;
import walsim.wal.Lsn;

/**
 * What {@link FixtureRecorder} has saved of one version: a small base, WAL on two timelines, and
 * facts.
 */
public record RecordedWalFixture(int version) {
  static final String LISTING = "pg_waldump.txt.xz";

  private Path getDirectory() {
    return Path.of("src/test/recordings", Integer.toString(version));
  }

  Path getBaseDirectory() {
    return getDirectory().resolve("base");
  }

  public Path getWalDirectory() {
    return getDirectory().resolve("wal");
  }

  /** Returns a value that the recorded primary reported. */
  String getProperty(String name) {
    var properties = new Properties();
    String text = FileIo.call(() -> Files.readString(getDirectory().resolve("facts.properties")));
    FileIo.run(() -> properties.load(new StringReader(text)));
    return properties.getProperty(name);
  }

  List<String> readStandbyDigests() {
    return FileIo.readLines(getDirectory().resolve("pages.txt"));
  }

  List<String> computeDigests(Path pages) {
    return RelationFiles.findIn(pages).computeDigestsAfter(Lsn.parse(getProperty("startLsn")));
  }

  /** The WAL's files by their own names, uncompressed. */
  public NavigableMap<String, byte[]> readFiles() {
    var files = new TreeMap<String, byte[]>();
    for (Path file : FileIo.listDirectory(getWalDirectory())) {
      files.put(file.getFileName().toString().replace(".xz", ""), decompress(file));
    }
    return files;
  }

  /** The lines of this version's own pg_waldump, from {@code startLsn} on. */
  List<String> readListing() {
    return new String(decompress(getDirectory().resolve(LISTING)), UTF_8).lines().toList();
  }

  private static byte[] decompress(Path file) {
    try (InputStream in = CompressedFiles.open(file)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Path writeFiles(Map<String, byte[]> files, Path directory) {
    files.forEach((name, bytes) ->
        FileIo.run(() -> {
          Files.createDirectories(directory.resolve(name).getParent());
          Files.write(directory.resolve(name), bytes);
        }));
    return directory;
  }
}

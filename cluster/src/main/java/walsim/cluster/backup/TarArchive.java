package walsim.cluster.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarFile;
import org.jspecify.annotations.Nullable;
import walsim.wal.CompressedFiles;
import walsim.wal.InputException;
import walsim.wal.UnsupportedBackupException;

/**
 * One tar file, which is indexed at its first use. An uncompressed one is read in place. A
 * compressed one has no random access, and is decompressed into a temporary file. Links are not
 * followed. Thread-safe.
 */
final class TarArchive implements AutoCloseable {
  /** The regex of a tar file's suffixes. */
  static final String SUFFIX = "\\.tar" + CompressedFiles.SUFFIX;

  private static final int BUFFER_SIZE = 256 << 10;

  /** A regular file of {@code size} bytes at {@code offset}, or a directory if the size is -1. */
  private record Member(long offset, long size) {}

  private record Index(BackupFile contents, NavigableMap<String, Member> members) {}

  private final Path file;
  private final String prefix;
  private @Nullable Index index;
  private @Nullable InputException failure;

  /** {@code prefix} is the directory into which a restore extracts the archive, with a slash. */
  TarArchive(Path file, String prefix) {
    this.file = file;
    this.prefix = prefix;
  }

  Path resolve(String path) {
    return BackupPaths.resolve(file, path.substring(Math.min(path.length(), prefix.length())));
  }

  /** The paths of the members, with the prefix. */
  NavigableSet<String> listPaths() {
    return getIndex().members.navigableKeySet();
  }

  /** Returns -1 unless {@code path} is a regular file. */
  long getSize(String path) {
    Member member = getIndex().members.get(path);
    return member == null ? -1 : member.size;
  }

  boolean isDirectory(String path) {
    Member member = getIndex().members.get(path);
    return member == null ? BackupPaths.hasChildren(listPaths(), path) : member.size < 0;
  }

  void read(String path, long position, byte[] destination) {
    Index loaded = getIndex();
    Member member = loaded.members.getOrDefault(path, new Member(0, 0));
    loaded.contents.read(member.offset + position, member.size - position, destination);
  }

  private synchronized Index getIndex() {
    if (failure != null) {
      throw failure;
    }
    if (index == null) {
      try {
        index = createIndex();
      } catch (InputException e) {
        failure = e;
        throw e;
      }
    }
    return index;
  }

  private Index createIndex() {
    if (Files.notExists(file)) {
      throw BackupFile.translateReadFailure(file, new NoSuchFileException(file.toString()));
    }
    boolean compressed = !file.toString().endsWith(".tar");
    BackupFile contents = compressed ? BackupFile.createTemporary() : BackupFile.open(file);
    try {
      if (compressed) {
        decompressInto(contents);
      }
      return new Index(contents, readMembers(contents));
    } catch (IOException | RuntimeException e) {
      contents.close();
      throw BackupFile.translateReadFailure(file, e);
    }
  }

  private void decompressInto(BackupFile contents) throws IOException {
    try (InputStream in = CompressedFiles.open(file)) {
      byte[] buffer = new byte[BUFFER_SIZE];
      long position = 0;
      for (int length; (length = in.readNBytes(buffer, 0, buffer.length)) > 0; position += length) {
        contents.write(position, buffer, length);
      }
    }
  }

  private NavigableMap<String, Member> readMembers(BackupFile contents) throws IOException {
    var members = new TreeMap<String, Member>();
    // Closing the TarFile would close the channel.
    var tar = new TarFile(contents.getChannel().position(0), 512, 512, UTF_8.name(), false);
    for (TarArchiveEntry entry : tar.getEntries()) {
      if (!entry.isCheckSumOK()) {
        throw new IOException("the header of " + entry.getName() + " has a wrong checksum");
      }
      if (entry.isSparse() || entry.isLink()) {
        throw new UnsupportedBackupException(
            file
                + " has the sparse or hard-linked member "
                + entry.getName()
                + ", which no backup tool writes: extract the archive with tar -xf");
      }
      String path = BackupPaths.normalize(prefix + entry.getName(), file);
      if (entry.isDirectory()) {
        members.put(path, new Member(0, -1));
      } else if (!entry.isSymbolicLink()) {
        members.put(path, new Member(entry.getDataOffset(), entry.getSize()));
      }
      BackupPaths.requireFileCount(members.size(), file);
    }
    if (members.isEmpty() && contents.getChannel().size() < 512) {
      throw new EOFException();
    }
    return members;
  }

  @Override
  public synchronized void close() {
    if (index != null) {
      index.contents.close();
    }
  }
}

package walsim.engine.runtime.live;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import walsim.engine.runtime.Disk;
import walsim.wal.FileIo;
import walsim.wal.InputException;

/** A directory as a disk. Only a write opens a file for writing, or creates anything. */
public final class DirectoryDisk implements Disk {
  private static final int MAX_OPEN_FILES = 128;

  private record OpenFile(Path location, FileChannel channel, boolean writable) {}

  private final Path root;
  private final boolean fsync;
  private final Map<String, OpenFile> openFiles = new LinkedHashMap<>(16, 0.75f, true);
  private final Set<Path> unsyncedPaths = new LinkedHashSet<>();

  public DirectoryDisk(Path root, boolean fsync) {
    this.root = root;
    this.fsync = fsync;
  }

  @Override
  public long size(String path) {
    File file = root.resolve(path).toFile();
    long length = file.length();
    if (length > 0 || file.isFile()) {
      return length;
    }
    requireNotRemoved(path::equals);
    return -1;
  }

  @Override
  public List<String> list(String directory) {
    var names = new ArrayList<String>();
    for (Path entry : FileIo.listDirectory(root.resolve(directory))) {
      names.add(entry.getFileName().toString());
    }
    String prefix = directory + "/";
    requireNotRemoved(
        path -> path.startsWith(prefix) && !names.contains(path.substring(prefix.length())));
    return names;
  }

  /** Fails if another process has removed a matching file that is open for writing here. */
  private synchronized void requireNotRemoved(Predicate<String> pathFilter) {
    openFiles.forEach((path, file) -> {
      if (file.writable && pathFilter.test(path) && !Files.exists(file.location)) {
        throw new InputException(file.location + " was moved or removed while it was in use");
      }
    });
  }

  @Override
  public synchronized void read(String path, long position, byte[] destination) {
    ByteBuffer buffer = ByteBuffer.wrap(destination);
    try {
      FileIo.read(openFile(path, false).channel, buffer, position);
    } catch (NoSuchFileException _) {
      buffer.position(0);
    } catch (IOException e) {
      throw createIoError(path, e);
    }
    Arrays.fill(destination, buffer.position(), destination.length, (byte) 0);
  }

  /** Reopens the file, since another process may have replaced it. */
  @Override
  public byte[] readAll(String path) {
    try {
      return Files.readAllBytes(root.resolve(path));
    } catch (NoSuchFileException _) {
      return new byte[0];
    } catch (IOException e) {
      throw createIoError(path, e);
    }
  }

  /** Whether {@link #write} would use a descriptor that is already open. */
  public synchronized boolean isOpenForWriting(String path) {
    OpenFile file = openFiles.get(path);
    return file != null && file.writable;
  }

  @Override
  public synchronized void write(String path, long position, byte[] source) {
    try {
      OpenFile file = openFile(path, true);
      FileIo.write(file.channel, ByteBuffer.wrap(source), position);
      markUnsynced(file.location);
    } catch (IOException e) {
      throw createIoError(path, e);
    }
  }

  @Override
  public synchronized void resize(String path, long size) {
    try {
      FileChannel channel = openFile(path, true).channel.truncate(size);
      if (channel.size() < size) {
        FileIo.write(channel, ByteBuffer.allocate(1), size - 1);
      }
    } catch (IOException e) {
      throw createIoError(path, e);
    }
    markUnsynced(root.resolve(path));
  }

  @Override
  public void replace(String path, byte[] contents) {
    Path file = root.resolve(path);
    synchronized (this) {
      closeFile(path);
      createParents(file);
    }
    FileIo.replaceFile(file, contents);
  }

  @Override
  public synchronized void delete(String path) {
    closeFile(path);
    Path file = root.resolve(path);
    if (FileIo.call(() -> Files.deleteIfExists(file))) {
      markUnsynced(requireNonNull(file.getParent()));
    }
  }

  @Override
  public void force() {
    List<Path> paths;
    synchronized (this) {
      paths = List.copyOf(unsyncedPaths);
      unsyncedPaths.clear();
    }
    for (Path path : paths) {
      try {
        FileIo.syncPath(path);
      } catch (UncheckedIOException e) {
        if (!(e.getCause() instanceof NoSuchFileException)) {
          throw e;
        }
      }
    }
  }

  @Override
  public synchronized void close() {
    List.copyOf(openFiles.keySet()).forEach(this::closeFile);
  }

  private OpenFile openFile(String path, boolean forWriting) throws IOException {
    OpenFile file = openFiles.get(path);
    if (file == null || (forWriting && !file.writable)) {
      closeFile(
          openFiles.size() < MAX_OPEN_FILES || file != null
              ? path
              : openFiles.keySet().iterator().next());
      Path location = root.resolve(path);
      if (forWriting) {
        createParents(location);
      }
      file =
          new OpenFile(
              location,
              forWriting
                  ? FileChannel.open(
                      location,
                      StandardOpenOption.CREATE,
                      StandardOpenOption.READ,
                      StandardOpenOption.WRITE)
                  : FileChannel.open(location),
              forWriting);
      openFiles.put(path, file);
    }
    return file;
  }

  private void createParents(Path file) {
    FileIo.run(() -> Files.createDirectories(requireNonNull(file.getParent())));
    for (Path parent = file.getParent();
        parent != null && parent.startsWith(root);
        parent = parent.getParent()) {
      markUnsynced(parent);
    }
  }

  private void markUnsynced(Path path) {
    if (fsync) {
      unsyncedPaths.add(path);
    }
  }

  private void closeFile(String path) {
    OpenFile file = openFiles.remove(path);
    if (file != null) {
      FileIo.run(file.channel::close);
    }
  }

  private UncheckedIOException createIoError(String path, IOException cause) {
    return FileIo.wrapException(root.resolve(path), cause);
  }
}

package walsim.engine.runtime.live;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.OwnerOnlyMode;

/**
 * New files that only their owner can read, written one after another into a directory that is
 * empty or absent. Unless {@link #commit} is reached, an error, SIGINT or SIGTERM removes them.
 */
public final class OutputDirectory implements AutoCloseable {

  private final Path root;
  private final boolean existed;
  private Path currentFile;
  private @Nullable FileChannel channel;
  private boolean closed;

  public OutputDirectory(Path root) {
    this.root = root;
    this.currentFile = root;
    FileIo.requireEmptyDirectory(root);
    this.existed = Files.exists(root);
    Runtime.getRuntime().addShutdownHook(new Thread(this::close, "output-cleanup"));
  }

  /** Creates a file, to which later writes go. */
  public synchronized void createFile(String path) {
    requireOpen();
    closeFile();
    currentFile = root.resolve(path);
    createDirectories(requireNonNull(currentFile.getParent()));
    channel =
        FileIo.call(
            () -> FileChannel.open(currentFile, Set.of(CREATE_NEW, WRITE), OwnerOnlyMode.FILE));
  }

  public synchronized void write(long position, byte[] bytes) {
    requireOpen();
    FileChannel target = requireNonNull(channel);
    FileIo.run(currentFile, () -> FileIo.write(target, ByteBuffer.wrap(bytes), position));
  }

  /** Completes the output, so that {@link #close} no longer removes the files. */
  public synchronized void commit() {
    requireOpen();
    closeFile();
    createDirectories(root);
    closed = true;
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    closeFile();
    if (existed) {
      FileIo.listDirectory(root).forEach(FileIo::deleteTree);
    } else {
      FileIo.deleteTree(root);
    }
  }

  private static void createDirectories(Path directory) {
    FileIo.run(() -> Files.createDirectories(directory, OwnerOnlyMode.DIRECTORY));
  }

  private void requireOpen() {
    if (closed) {
      throw new InputException("interrupted; removed the incomplete output in " + root);
    }
  }

  private void closeFile() {
    if (channel != null) {
      FileIo.run(currentFile, channel::close);
      channel = null;
    }
  }
}

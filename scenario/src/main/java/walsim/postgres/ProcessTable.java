package walsim.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringTokenizer;
import walsim.wal.FileIo;

/**
 * Reads the state of processes from Linux's /proc. It keeps their files open, because opening one
 * costs several times as much as reading it. Thread-safe.
 */
final class ProcessTable implements AutoCloseable {
  private record ProcFile(long pid, String name) {}

  private final ByteBuffer buffer = ByteBuffer.allocate(8192);
  private final Map<ProcFile, FileChannel> channels = new HashMap<>();
  private boolean isClosed;

  static boolean isAvailable() {
    return Files.exists(Path.of("/proc/thread-self/children"))
        && Files.exists(Path.of("/proc/thread-self/schedstat"));
  }

  /** Returns the children of the single-threaded process {@code pid}. */
  List<Long> listChildren(long pid) {
    var children = new ArrayList<Long>();
    var tokens = new StringTokenizer(readFile(pid, "children"));
    while (tokens.hasMoreTokens()) {
      children.add(Long.valueOf(tokens.nextToken()));
    }
    return children;
  }

  /** Returns the title that ps shows, or an empty string if the process has exited. */
  String readTitle(long pid) {
    return readFile(pid, "cmdline").trim();
  }

  /** Returns a text that changes whenever the process has run. */
  String readRunCounters(long pid) {
    return readFile(pid, "schedstat");
  }

  /** Whether the process waits for an event. One that waits for a CPU or a disk does not. */
  boolean isSleeping(long pid) {
    String stat = readFile(pid, "stat");
    return stat.startsWith(") S", stat.lastIndexOf(')'));
  }

  /** Returns an empty string if the process has exited. */
  private synchronized String readFile(long pid, String name) {
    if (isClosed) {
      return "";
    }
    var file = new ProcFile(pid, name);
    try {
      FileChannel channel = channels.get(file);
      if (channel == null) {
        channel = FileChannel.open(Path.of("/proc/" + pid + "/task/" + pid + "/" + name));
        channels.put(file, channel);
      }
      channel.read(buffer.clear(), 0);
      return new String(buffer.array(), 0, buffer.position(), ISO_8859_1);
    } catch (IOException _) {
      return "";
    }
  }

  /** Closes the files of all processes but {@code pids}. */
  synchronized void retainProcesses(Collection<Long> pids) {
    channels
        .entrySet()
        .removeIf(entry -> {
          boolean hasExited = !pids.contains(entry.getKey().pid);
          if (hasExited) {
            FileIo.run(entry.getValue()::close);
          }
          return hasExited;
        });
  }

  @Override
  public synchronized void close() {
    isClosed = true;
    retainProcesses(List.of());
  }
}

package walsim.check.node;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import walsim.engine.page.Page;
import walsim.engine.runtime.Disk;

/** Files in memory. Their pages never change in place, so a copy of the whole disk is cheap. */
public final class MemoryDisk implements Disk {
  private static final byte[] ZEROS = new byte[Page.SIZE];

  private record File(long size, List<byte[]> pages) {
    static final File MISSING = new File(-1, List.of());

    byte[] getPage(int index) {
      return index < pages.size() ? pages.get(index) : ZEROS;
    }

    /** A copy of another length, whose list of pages may be changed. */
    File withSize(long length) {
      var kept = new ArrayList<byte[]>();
      while ((long) kept.size() * Page.SIZE < length) {
        kept.add(getPage(kept.size()));
      }
      return new File(length, kept);
    }
  }

  /** The effect of a crash on the writes since the last sync. */
  enum Crash {
    /** Only the process exits, so all writes persist. */
    KILL,
    POWER_CUT,
    /** Of each relation page, only the first 512 bytes persist. */
    TORN_PAGES
  }

  private final NavigableMap<String, File> files = new TreeMap<>();
  private Map<String, File> durable = Map.of();

  synchronized MemoryDisk copy() {
    var copy = new MemoryDisk();
    copy.files.putAll(files);
    copy.durable = durable;
    return copy;
  }

  synchronized MemoryDisk copyAfterCrash(Crash crash) {
    var crashedDisk = new MemoryDisk();
    crashedDisk.files.putAll(crash == Crash.POWER_CUT ? durable : files);
    if (crash == Crash.TORN_PAGES) {
      crashedDisk.files.replaceAll((path, file) ->
          path.startsWith("base/")
              ? applyTornWrites(file, durable.getOrDefault(path, File.MISSING))
              : file);
    }
    crashedDisk.force();
    return crashedDisk;
  }

  private static File applyTornWrites(File written, File forced) {
    File torn = written.withSize(written.size);
    for (int i = 0; i < torn.pages.size(); i++) {
      byte[] page = forced.getPage(i).clone();
      System.arraycopy(written.getPage(i), 0, page, 0, 512);
      torn.pages.set(i, page);
    }
    return torn;
  }

  private synchronized File getFile(String path) {
    return files.getOrDefault(path, File.MISSING);
  }

  @Override
  public long size(String path) {
    return getFile(path).size;
  }

  @Override
  public synchronized List<String> list(String directory) {
    return files.keySet().stream()
        .filter(path -> path.startsWith(directory + "/"))
        .map(path -> path.substring(directory.length() + 1))
        .toList();
  }

  @Override
  public void read(String path, long position, byte[] into) {
    File file = getFile(path);
    forEachPage(
        position,
        into.length,
        (index, inPage, done, count) ->
            System.arraycopy(file.getPage(index), inPage, into, done, count));
  }

  @Override
  public synchronized void write(String path, long position, byte[] from) {
    File file = getFile(path).withSize(Math.max(size(path), position + from.length));
    forEachPage(
        position,
        from.length,
        (index, inPage, done, count) -> {
          byte[] page = file.getPage(index).clone();
          System.arraycopy(from, done, page, inPage, count);
          file.pages.set(index, page);
        });
    files.put(path, file);
  }

  private interface PageRangeVisitor {
    void visitRange(int pageIndex, int inPage, int done, int count);
  }

  private static void forEachPage(long position, int length, PageRangeVisitor visitor) {
    for (int done = 0; done < length; ) {
      int inPage = (int) ((position + done) % Page.SIZE);
      int count = Math.min(length - done, Page.SIZE - inPage);
      visitor.visitRange((int) ((position + done) / Page.SIZE), inPage, done, count);
      done += count;
    }
  }

  @Override
  public synchronized void resize(String path, long size) {
    files.put(path, getFile(path).withSize(size));
  }

  @Override
  public synchronized void replace(String path, byte[] contents) {
    delete(path);
    write(path, 0, contents);
    var forced = new HashMap<>(durable);
    forced.put(path, getFile(path));
    durable = forced;
  }

  @Override
  public synchronized void delete(String path) {
    files.remove(path);
  }

  @Override
  public synchronized void force() {
    durable = Map.copyOf(files);
  }

  @Override
  public void close() {}
}

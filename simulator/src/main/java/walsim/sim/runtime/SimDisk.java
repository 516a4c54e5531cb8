package walsim.sim.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import walsim.engine.runtime.Disk;
import walsim.wal.WalLayout;

/**
 * An in-memory file system in which every access is a scheduling point. A power failure discards
 * writes that were not forced.
 */
public final class SimDisk extends SharedObject implements Disk {
  private static final int BLOCK_SIZE = WalLayout.PAGE_SIZE;

  /** An immutable part of a file, which the durable and the current version can share. */
  private record Block(byte[] bytes) implements ObjectGraphSnapshot.Immutable {}

  /** The unit of atomic writes, in bytes. */
  private static final int SECTOR_SIZE = 4096;

  private static final Block ZEROS = new Block(new byte[BLOCK_SIZE]);

  private static final class File {
    final List<Block> blocks = new ArrayList<>();
    long size;

    File copy() {
      var copy = new File();
      copy.blocks.addAll(blocks);
      copy.size = size;
      return copy;
    }

    void grow(long length) {
      size = Math.max(size, length);
      while ((long) blocks.size() * BLOCK_SIZE < size) {
        blocks.add(ZEROS);
      }
    }

    void write(long position, byte[] source) {
      grow(position + source.length);
      for (int copiedBytes = 0; copiedBytes < source.length; ) {
        int index = (int) ((position + copiedBytes) / BLOCK_SIZE);
        int offset = (int) ((position + copiedBytes) % BLOCK_SIZE);
        int length = Math.min(BLOCK_SIZE - offset, source.length - copiedBytes);
        byte[] bytes = blocks.get(index).bytes.clone();
        System.arraycopy(source, copiedBytes, bytes, offset, length);
        blocks.set(index, new Block(bytes));
        copiedBytes += length;
      }
    }

    void read(long position, byte[] destination) {
      for (int copiedBytes = 0; copiedBytes < destination.length; ) {
        long index = (position + copiedBytes) / BLOCK_SIZE;
        int offset = (int) ((position + copiedBytes) % BLOCK_SIZE);
        int length = Math.min(BLOCK_SIZE - offset, destination.length - copiedBytes);
        System.arraycopy(
            (index < blocks.size() ? blocks.get((int) index) : ZEROS).bytes,
            offset,
            destination,
            copiedBytes,
            length);
        copiedBytes += length;
      }
    }

    void applyRandomChanges(File newer, RandomGenerator random) {
      if (random.nextBoolean()) {
        resize(newer.size);
      }
      long commonSize = Math.min(size, newer.size);
      for (long offset = 0; offset < commonSize; offset += SECTOR_SIZE) {
        if (random.nextBoolean()) {
          byte[] sector = new byte[(int) Math.min(SECTOR_SIZE, commonSize - offset)];
          newer.read(offset, sector);
          write(offset, sector);
        }
      }
    }

    void resize(long length) {
      grow(length);
      int blockCount = (int) ((length + BLOCK_SIZE - 1) / BLOCK_SIZE);
      blocks.subList(blockCount, blocks.size()).clear();
      write(length, new byte[(int) ((long) blockCount * BLOCK_SIZE - length)]);
      size = length;
    }
  }

  private final NavigableMap<String, File> current = new TreeMap<>();
  private final Map<String, File> durable = new TreeMap<>();

  private boolean full;

  public SimDisk(Scheduler scheduler) {
    super(scheduler);
  }

  public void discardUnforcedWrites() {
    copyAll(durable, current);
  }

  /**
   * Makes a random subset of the unforced changes durable. Each file creation, deletion, size
   * change and sector is selected independently.
   */
  public void forceRandomSubset(RandomGenerator random) {
    durable.keySet().removeIf(path -> !current.containsKey(path) && random.nextBoolean());
    current.forEach((path, file) -> {
      if (durable.containsKey(path) || random.nextBoolean()) {
        durable.computeIfAbsent(path, _ -> new File()).applyRandomChanges(file, random);
      }
    });
  }

  public void setFull(boolean isFull) {
    full = isFull;
  }

  /** Throws {@link DiskFullException} if the disk is full, except during an inspection. */
  public void requireFreeSpace() {
    if (full && scheduler.getSteppingThread() != null) {
      throw new DiskFullException();
    }
  }

  private static void copyAll(Map<String, File> source, Map<String, File> target) {
    target.clear();
    source.forEach((path, file) -> target.put(path, file.copy()));
  }

  @Override
  public long size(String path) {
    scheduler.takeStep(Operation.READ, this);
    File file = current.get(path);
    return file == null ? -1 : file.size;
  }

  @Override
  public List<String> list(String directory) {
    scheduler.takeStep(Operation.READ, this);
    String prefix = directory + "/";
    return current.subMap(prefix, prefix + Character.MAX_VALUE).keySet().stream()
        .map(path -> path.substring(prefix.length()))
        .toList();
  }

  @Override
  public void read(String path, long position, byte[] destination) {
    scheduler.takeStep(Operation.READ, this);
    current.getOrDefault(path, new File()).read(position, destination);
  }

  /** Reads one version of the file, as a read through an open descriptor does. */
  @Override
  public byte[] readAll(String path) {
    byte[] contents = new byte[Math.toIntExact(Math.max(0, size(path)))];
    current.getOrDefault(path, new File()).read(0, contents);
    // Saved schedules count the read as a step of its own.
    scheduler.takeStep(Operation.READ, this);
    return contents;
  }

  @Override
  public void write(String path, long position, byte[] source) {
    openForWrite(path, position + source.length).write(position, source);
  }

  @Override
  public void resize(String path, long size) {
    openForWrite(path, size).resize(size);
  }

  @Override
  public void replace(String path, byte[] contents) {
    File file = openForWrite(path, Long.MAX_VALUE);
    file.resize(0);
    file.write(0, contents);
    durable.put(path, file.copy());
  }

  /** Opens or creates {@code path} for a write that ends at offset {@code end}. */
  private File openForWrite(String path, long end) {
    scheduler.takeStep(Operation.WRITE, this);
    if (end > current.getOrDefault(path, new File()).size) {
      requireFreeSpace();
    }
    return current.computeIfAbsent(path, _ -> new File());
  }

  @Override
  public void delete(String path) {
    scheduler.takeStep(Operation.WRITE, this);
    current.remove(path);
  }

  @Override
  public void force() {
    scheduler.takeStep(Operation.WRITE, this);
    copyAll(current, durable);
  }

  @Override
  public void close() {}
}

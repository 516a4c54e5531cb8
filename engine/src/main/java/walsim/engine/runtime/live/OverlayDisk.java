package walsim.engine.runtime.live;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.ReadOnlyDisk;
import walsim.wal.WalLayout;

/**
 * A copy-on-write overlay on a read-only base. Changes go to a {@link ScratchFile}, which is
 * created at the first write. Reads and writes must begin at a page boundary, except that a small
 * file can be replaced and read whole.
 */
public final class OverlayDisk implements Disk {
  /** How a file differs from the base's. */
  private static final class FileOverlay {
    final PageSlots slots = new PageSlots();

    long size;
    long baseLimit;
    byte @Nullable [] replacement;
  }

  private final @Nullable ReadOnlyDisk base;
  private final boolean closesBase;
  private final NavigableMap<String, FileOverlay> changes = new TreeMap<>();
  private @Nullable ScratchFile scratchFile;

  /** If {@code base} is null, no file exists initially. */
  public OverlayDisk(@Nullable ReadOnlyDisk base) {
    this(base, true);
  }

  private OverlayDisk(@Nullable ReadOnlyDisk base, boolean closesBase) {
    this.base = base;
    this.closesBase = closesBase;
  }

  /** Creates an overlay whose {@link #close} leaves {@code base} open. */
  public static OverlayDisk ofSharedBase(ReadOnlyDisk base) {
    return new OverlayDisk(base, false);
  }

  @Override
  public synchronized long size(String path) {
    FileOverlay change = changes.get(path);
    return change != null ? change.size : base != null ? base.size(path) : -1;
  }

  @Override
  public synchronized List<String> list(String directory) {
    var names = new TreeSet<String>(base == null ? List.of() : base.list(directory));
    String prefix = directory + "/";
    for (Map.Entry<String, FileOverlay> entry :
        changes.subMap(prefix, prefix + Character.MAX_VALUE).entrySet()) {
      String name = entry.getKey().substring(prefix.length());
      if (entry.getValue().size < 0) {
        names.remove(name);
      } else {
        names.add(name);
      }
    }
    return List.copyOf(names);
  }

  @Override
  public synchronized void read(String path, long position, byte[] destination) {
    FileOverlay change = changes.get(path);
    int slot = change == null ? PageSlots.NONE : change.slots.getSlot(toPageNumber(position));
    if (change != null && change.replacement != null) {
      System.arraycopy(change.replacement, 0, destination, 0, destination.length);
    } else if (change != null && destination.length > WalLayout.PAGE_SIZE) {
      byte[] page = new byte[WalLayout.PAGE_SIZE];
      for (int offset = 0; offset < destination.length; offset += page.length) {
        read(path, position + offset, page);
        System.arraycopy(
            page, 0, destination, offset, Math.min(page.length, destination.length - offset));
      }
    } else if (slot != PageSlots.NONE) {
      getOrCreateScratchFile().read(slot, ByteBuffer.wrap(destination));
    } else if (base != null && (change == null || position < change.baseLimit)) {
      base.read(path, position, destination);
    } else {
      Arrays.fill(destination, (byte) 0);
    }
  }

  @Override
  public synchronized void write(String path, long position, byte[] source) {
    FileOverlay change = getOrCreateChange(path);
    for (int offset = 0; offset < source.length; offset += WalLayout.PAGE_SIZE) {
      int page = toPageNumber(position + offset);
      int slot = change.slots.getSlot(page);
      if (slot == PageSlots.NONE) {
        slot = getOrCreateScratchFile().allocateSlot();
        change.slots.setSlot(page, slot);
      }
      boolean wholePage = offset + WalLayout.PAGE_SIZE <= source.length;
      getOrCreateScratchFile()
          .write(
              slot,
              wholePage
                  ? ByteBuffer.wrap(source, offset, WalLayout.PAGE_SIZE)
                  : ByteBuffer.wrap(
                      Arrays.copyOfRange(source, offset, offset + WalLayout.PAGE_SIZE)));
    }
    change.size = Math.max(change.size, position + source.length);
  }

  @Override
  public synchronized void resize(String path, long size) {
    FileOverlay change = getOrCreateChange(path);
    change.size = size;
    change.baseLimit = Math.min(change.baseLimit, size);
    change.slots.removeFrom(toPageNumber(size), slot -> getOrCreateScratchFile().freeSlot(slot));
  }

  @Override
  public synchronized void replace(String path, byte[] contents) {
    FileOverlay change = getOrCreateChange(path);
    change.replacement = contents.clone();
    change.size = contents.length;
  }

  @Override
  public synchronized void delete(String path) {
    if (size(path) >= 0) {
      resize(path, 0);
      FileOverlay change = getOrCreateChange(path);
      change.size = -1;
      change.replacement = null;
    }
  }

  @Override
  public void force() {}

  @Override
  public synchronized void close() {
    if (base != null && closesBase) {
      base.close();
    }
    if (scratchFile != null) {
      scratchFile.close();
    }
  }

  private FileOverlay getOrCreateChange(String path) {
    FileOverlay change = changes.get(path);
    if (change == null) {
      change = new FileOverlay();
      change.size = size(path);
      change.baseLimit = change.size;
      changes.put(path, change);
    }
    return change;
  }

  private ScratchFile getOrCreateScratchFile() {
    if (scratchFile == null) {
      scratchFile = new ScratchFile();
    }
    return scratchFile;
  }

  private static int toPageNumber(long position) {
    return (int) (position / WalLayout.PAGE_SIZE);
  }
}

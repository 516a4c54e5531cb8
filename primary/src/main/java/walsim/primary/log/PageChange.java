package walsim.primary.log;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.buffer.Buffer;
import walsim.wal.RecordBuilder;
import walsim.wal.RelFileLocator;

/**
 * A WAL record and the pages that it modifies. The caller holds a pin and the exclusive content
 * lock on each page, and registers the pages in order of block id.
 */
public final class PageChange {
  private static final byte[] NO_DATA = {};

  private final WalWriter wal;
  private final RecordBuilder record;
  private final RelFileLocator locator;
  private final List<Buffer> pages = new ArrayList<>(2);

  PageChange(WalWriter wal, RecordBuilder record, RelFileLocator locator) {
    this.wal = wal;
    this.record = record;
    this.locator = locator;
  }

  /**
   * Registers a page that the record modifies without block data. Does nothing for a null buffer.
   */
  public PageChange registerPage(int blockId, @Nullable Buffer buffer) {
    return buffer == null ? this : registerPage(blockId, buffer, NO_DATA);
  }

  public PageChange registerPage(int blockId, Buffer buffer, byte[] data) {
    return registerBlock(blockId, buffer, false, data);
  }

  /** Registers a page that the record reinitializes (REGBUF_WILL_INIT). */
  public PageChange registerNewPage(int blockId, Buffer buffer) {
    return registerNewPage(blockId, buffer, NO_DATA);
  }

  public PageChange registerNewPage(int blockId, Buffer buffer, byte[] data) {
    return registerBlock(blockId, buffer, true, data);
  }

  /** Registers a page that the record either reinitializes or modifies. */
  public PageChange registerBlock(int blockId, Buffer buffer, boolean willInit, byte[] data) {
    assert buffer.isPinnedAndLockedExclusively()
        : buffer + " is registered without a pin and an exclusive content lock";
    record.addBlock(blockId, locator, buffer.block(), willInit, data);
    pages.add(buffer);
    return this;
  }

  /** Registers a page of the relation's visibility map. */
  public PageChange registerMapPage(int blockId, Buffer buffer) {
    assert buffer.isPinnedAndLockedExclusively()
        : buffer + " is registered without a pin and an exclusive content lock";
    record.addMapBlock(blockId, locator, buffer.block());
    pages.add(buffer);
    return this;
  }

  /** Modifies the pages and inserts the record. The pages remain pinned and locked. */
  public void apply() {
    wal.insert(record, pages);
  }
}

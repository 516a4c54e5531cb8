package walsim.primary.btree;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.page.BtreePage;
import walsim.engine.page.Page;
import walsim.engine.scan.BtreeReader;
import walsim.engine.scan.IndexDefinition;
import walsim.engine.tuple.Attribute;
import walsim.engine.type.DataTypes;
import walsim.primary.log.PageChange;
import walsim.primary.log.WalWriter;
import walsim.wal.ByteWriter;
import walsim.wal.RecordBuilder;
import walsim.wal.RecordType;
import walsim.wal.RelFileLocator;
import walsim.wal.Xids;
import walsim.wal.record.BtreeRecords;

/** The write access to one index: its pages, its free list and its WAL records. */
public final class Btree {
  private static final int VERSION = 4;

  private final Engine engine;
  private final WalWriter wal;
  private final RelFileLocator locator;
  private final BtreeReader reader;
  private final RelationFork fork;
  private final IndexDefinition definition;
  private final String tableName;

  /** {@code tableName} is for error messages. */
  public Btree(Engine engine, WalWriter wal, IndexDefinition definition, String tableName) {
    this.engine = engine;
    this.wal = wal;
    this.definition = definition;
    this.tableName = tableName;
    this.locator = definition.locator();
    this.reader =
        new BtreeReader(engine.runtime(), engine.bufferPool(), locator, definition.name());
    this.fork = reader.fork();
  }

  /** Writes the metapage and an empty root to an empty file. */
  public void initialize() {
    Buffer meta = engine.bufferPool().extendFork(fork);
    Buffer root = engine.bufferPool().extendFork(fork);
    logNewRoot(root, 0, new byte[0], null, meta);
    root.unlockExclusiveAndUnpin();
    meta.unlockExclusiveAndUnpin();
  }

  void logNewRoot(Buffer root, int level, byte[] tuples, @Nullable Buffer child, Buffer meta) {
    BtreeRecords.Metadata metadata = createMetadata(root.block(), level);
    beginPageChange(new BtreeRecords.NewRoot(root.block(), level).toRecord())
        .registerNewPage(BtreeRecords.NewRoot.ROOT, root, tuples)
        .registerPage(BtreeRecords.NewRoot.CHILD, child)
        .registerNewPage(BtreeRecords.NewRoot.META, meta, metadata.encode())
        .apply();
  }

  BtreeRecords.Metadata createMetadata(int root, int level) {
    return new BtreeRecords.Metadata(VERSION, root, level, root, level, 0, hasEqualImages());
  }

  /** Whether equal keys are known to have equal bytes, so that PostgreSQL may deduplicate them. */
  private boolean hasEqualImages() {
    boolean equal = definition.descriptor().getColumnCount() == definition.keys().size();
    for (Attribute column : definition.descriptor().attributes()) {
      equal &=
          switch (column.type().category()) {
            case BOOLEAN, INTEGER, STRING, DATETIME, ENUM -> true;
            case FLOAT, NUMERIC, INTERVAL, ARRAY, COMPOSITE -> false;
            case OTHER ->
                List.of(DataTypes.UUID, DataTypes.BYTEA, DataTypes.TIME, DataTypes.OID)
                    .contains(column.type());
          };
    }
    return equal;
  }

  /**
   * Stores a complete page, and logs it as a full-page image (log_newpage). The buffer is dirty
   * before the record is inserted, so a checkpoint that begins after the record writes the page.
   */
  void writePage(int block, Page page) {
    Buffer buffer = engine.bufferPool().pinAndLockForOverwrite(fork, block);
    System.arraycopy(page.bytes(), 0, buffer.page().bytes(), 0, Page.SIZE);
    buffer.markDirty();
    var record = new RecordBuilder(RecordType.IMAGE, new ByteWriter(0));
    record.addBlock(0, locator, block, false, new byte[0]);
    record.addImage(0, page.bytes(), page.lower(), page.upper(), true);
    buffer.page().setLsn(wal.insert(record).endLsn());
    buffer.unlockExclusiveAndUnpin();
  }

  IndexDefinition definition() {
    return definition;
  }

  IndexTupleCodec createCodec() {
    return new IndexTupleCodec(definition, tableName);
  }

  Engine engine() {
    return engine;
  }

  BtreeReader reader() {
    return reader;
  }

  PageChange beginPageChange(RecordBuilder record) {
    return wal.beginPageChange(record, locator);
  }

  /** Pins a page and acquires its content lock exclusively. */
  Buffer pinAndLockExclusive(int block) {
    return engine.bufferPool().pinAndLockExclusive(fork, block);
  }

  /** Applies a function to one page under its shared content lock, and releases the page. */
  <T> T inspectPage(int block, Function<BtreePage, T> inspector) {
    Buffer buffer = reader.pinAndLockShared(block);
    try {
      return inspector.apply(BtreeReader.asBtreePage(buffer));
    } finally {
      buffer.unlockSharedAndUnpin();
    }
  }

  /**
   * Returns the first page of {@code level} that is neither half-dead nor deleted
   * (_bt_get_endpoint).
   */
  int findLeftmostBlock(int level) {
    Buffer buffer = reader.pinAndLockShared(reader.readRootBlock());
    for (BtreePage page = BtreeReader.asBtreePage(buffer);
        page.isIgnored() || page.level() > level;
        page = BtreeReader.asBtreePage(buffer)) {
      buffer =
          reader.moveToBlock(
              buffer,
              page.isIgnored() ? page.rightSibling() : page.getTuple(page.firstOffset()).link());
    }
    int block = buffer.block();
    buffer.unlockSharedAndUnpin();
    return block;
  }

  /**
   * Returns a new or recycled page, pinned and locked exclusively (_bt_getbuf). The reuse of a
   * deleted page is logged first, since a scan on a standby may still hold a link to that page.
   */
  Buffer allocatePage() {
    BufferPool pool = engine.bufferPool();
    for (int block = pool.findBlockWithFreeSpace(fork, 0);
        block >= 0;
        block = pool.findBlockWithFreeSpace(fork, 0)) {
      pool.setHasFreeSpace(fork, block, false);
      Buffer buffer = pool.pin(fork, block);
      // The free list can be stale, and waiting for a live page here would violate the lock order.
      if (buffer.contentLock().tryLockExclusive()) {
        if (isReusable(buffer.page(), engine.procArray().computeHorizon())) {
          if (!buffer.page().isNew()) {
            wal.insert(
                new BtreeRecords.ReusePage(
                        locator, block, BtreeReader.asBtreePage(buffer).safeXid())
                    .toRecord());
          }
          return buffer;
        }
        buffer.contentLock().unlockExclusive();
      }
      buffer.unpin();
    }
    return pool.extendFork(fork);
  }

  /** Whether every scan that could have seen a link to the page has ended. */
  static boolean isReusable(Page page, int horizon) {
    var tree = new BtreePage(page);
    return page.isNew() || (tree.isDeleted() && Xids.precedes((int) tree.safeXid(), horizon));
  }

  IllegalStateException createCorruptionError(String problem) {
    return new IllegalStateException(problem + " in index \"" + definition.name() + "\"");
  }
}

package walsim.standby;

import java.util.List;
import walsim.engine.Engine;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.page.VisibilityMap;
import walsim.engine.runtime.Disk;
import walsim.engine.settings.Variant;
import walsim.wal.ForkNumber;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;
import walsim.wal.record.RelationMapUpdate;
import walsim.wal.record.XlogRecords;

/** Replays the records that create, truncate, copy or delete relation files. */
final class StorageRedo {
  private final Engine engine;
  private final BufferPool pool;
  private final BlockRedo blocks;
  private final PageRedoStatus status;
  private final InvalidPages invalidPages;

  StorageRedo(Engine engine, BlockRedo blocks, PageRedoStatus status, InvalidPages invalidPages) {
    this.invalidPages = invalidPages;
    this.engine = engine;
    this.pool = engine.bufferPool();
    this.blocks = blocks;
    this.status = status;
  }

  void createFork(XlogRecords.StorageCreate create) {
    pool.createFork(pool.getFork(create.locator(), create.fork()));
  }

  void replaceRelationMap(RelationMapUpdate update) {
    engine
        .disk()
        .replace(
            RelationMapUpdate.getPath(update.tablespace(), update.database(), pool.version()),
            update.contents());
  }

  /** Replays a record that truncates a relation, or that replaces or deletes a database's files. */
  void redoFileRemoval(WalRecord record) {
    switch (record.type()) {
      case STORAGE_TRUNCATE ->
          truncateRelation(XlogRecords.StorageTruncate.of(record), record.endLsn());
      case DATABASE_COPY -> copyDatabase(XlogRecords.DatabaseCopy.of(record));
      case DATABASE_DROP -> dropDatabase(XlogRecords.DatabaseDrop.of(record));
      default -> throw new IllegalArgumentException(record.kind() + " removes no files");
    }
  }

  /**
   * Truncation is irreversible, so the minimum recovery point must first advance to {@code endLsn}.
   */
  private void truncateRelation(XlogRecords.StorageTruncate truncate, long endLsn) {
    if (!engine.settings().has(Variant.TRUNCATE_BEFORE_MIN_RECOVERY_POINT)) {
      pool.awaitWal(endLsn);
    }
    RelationFork main = pool.getFork(truncate.locator(), ForkNumber.MAIN);
    pool.createFork(main);
    if ((truncate.flags() & XlogRecords.StorageTruncate.MAIN) != 0) {
      pool.truncateFork(main, truncate.blocks());
      invalidPages.forgetFrom(truncate.locator(), ForkNumber.MAIN, truncate.blocks());
    }
    if ((truncate.flags() & XlogRecords.StorageTruncate.VISIBILITY_MAP) != 0) {
      blocks.truncateVisibilityMap(truncate.locator(), truncate.blocks());
      invalidPages.forgetFrom(
          truncate.locator(), ForkNumber.VM, VisibilityMap.getMapBlockCount(truncate.blocks()));
    }
  }

  void dropRelations(List<RelFileLocator> relations, long endLsn) {
    pool.awaitWal(endLsn);
    for (RelFileLocator locator : relations) {
      pool.dropRelation(locator);
      invalidPages.forgetRelation(locator);
    }
    blocks.clearForkCache();
  }

  private void dropDatabase(XlogRecords.DatabaseDrop drop) {
    for (int tablespace : drop.tablespaces()) {
      pool.dropDatabase(tablespace, drop.database());
      invalidPages.forgetDatabase(tablespace, drop.database());
    }
    blocks.clearForkCache();
  }

  private void copyDatabase(XlogRecords.DatabaseCopy copy) {
    dropDatabase(new XlogRecords.DatabaseDrop(copy.database(), new int[] {copy.tablespace()}));
    pool.flush();
    Disk disk = engine.disk();
    String source = pool.getDatabaseDirectory(copy.sourceTablespace(), copy.sourceDatabase());
    String target = pool.getDatabaseDirectory(copy.tablespace(), copy.database());
    List<String> names =
        disk.list(source).stream().filter(name -> Character.isDigit(name.charAt(0))).toList();
    names.forEach(name -> disk.copy(source + "/" + name, 0, disk, target + "/" + name));
    byte[] relationMap = disk.readAll(source + "/" + RelationMapUpdate.FILE_NAME);
    if (relationMap.length > 0) {
      disk.replace(target + "/" + RelationMapUpdate.FILE_NAME, relationMap);
    }
    for (String name : names) {
      int relation = Integer.parseUnsignedInt(name.split("\\D", 2)[0]);
      var locator = new RelFileLocator(copy.tablespace(), copy.database(), relation);
      status.recordRelationCopy(
          new RelFileLocator(copy.sourceTablespace(), copy.sourceDatabase(), relation), locator);
      for (ForkNumber fork : ForkNumber.values()) {
        pool.getFork(locator, fork).markChanged();
      }
    }
  }
}

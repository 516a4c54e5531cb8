package walsim.analysis.index;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import walsim.analysis.index.UncheckedIndex.Reason;
import walsim.cluster.catalog.ClusterCatalog;
import walsim.cluster.catalog.Database;
import walsim.cluster.catalog.DatabaseCatalog;
import walsim.cluster.catalog.Index;
import walsim.cluster.catalog.Relation;
import walsim.engine.Engine;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.page.BtreePage;
import walsim.engine.page.Page;
import walsim.engine.scan.IndexDefinition;
import walsim.engine.scan.IndexDefinition.KeyColumn;
import walsim.engine.scan.Visibility;
import walsim.wal.ForkNumber;
import walsim.wal.InputException;
import walsim.wal.RelFileLocator;

/** Checks every B-tree of a cluster whose replay has ended, in itself and against its table. */
public final class IndexVerifier {
  private final BufferPool pool;
  private final Visibility visibility;
  private final boolean checksRows;
  private final LongConsumer onBytesChecked;
  private final List<IndexProblem> problems = new ArrayList<>();
  private final List<UncheckedIndex> unchecked = new ArrayList<>();
  private int indexCount;
  private long pageCount;

  private IndexVerifier(
      BufferPool pool, Visibility visibility, boolean checksRows, LongConsumer onBytesChecked) {
    this.checksRows = checksRows;
    this.pool = pool;
    this.visibility = visibility;
    this.onBytesChecked = onBytesChecked;
  }

  /**
   * Checks the indexes of all databases, and reports at most one problem for each.
   *
   * @param visibility a snapshot that was taken at the end of the replay
   * @param checksRows whether to read each table too, and look for the entry of each visible row
   * @param onBytesChecked receives the size of each index after its check
   * @throws InputException if the catalog cannot be read
   */
  public static IndexVerification verifyIndexes(
      Engine engine, Visibility visibility, boolean checksRows, LongConsumer onBytesChecked) {
    var verifier = new IndexVerifier(engine.bufferPool(), visibility, checksRows, onBytesChecked);
    var sharedTables = new HashSet<RelFileLocator>();
    var catalog = new ClusterCatalog(engine, visibility);
    for (Database database : catalog.listDatabases()) {
      if (IndexDefinitions.hasFiles(engine, database)) {
        verifier.verifyDatabase(catalog.open(database), sharedTables);
      }
    }
    return new IndexVerification(
        verifier.indexCount, verifier.pageCount, verifier.problems, verifier.unchecked);
  }

  /** {@code sharedTables} has the shared catalogs that were checked with an earlier database. */
  private void verifyDatabase(DatabaseCatalog catalog, Set<RelFileLocator> sharedTables) {
    for (Relation table : catalog.listRelations()) {
      if (IndexDefinitions.isRecoveredTable(table)
          && (!table.isShared() || sharedTables.add(table.requireLocator()))) {
        for (Index index : catalog.listIndexes(table)) {
          if (IndexDefinitions.isScannable(index)) {
            verifyIndex(catalog, table, index);
          } else {
            addUnchecked(index, index.isUsable() ? Reason.OTHER_ACCESS_METHOD : Reason.NOT_VALID);
          }
        }
      }
    }
  }

  private void verifyIndex(DatabaseCatalog catalog, Relation table, Index index) {
    IndexDefinition definition = IndexDefinitions.create(catalog, table, index);
    RelationFork fork = pool.getFork(definition.locator(), ForkNumber.MAIN);
    int blockCount = pool.getBlockCount(fork);
    indexCount++;
    if (!definition.keys().stream().allMatch(KeyColumn::isComparable)) {
      addUnchecked(index, Reason.UNKNOWN_ORDER);
    }
    try {
      if (table.accessMethod() == Relation.HEAP_ACCESS_METHOD) {
        RelationFork heap = pool.getFork(table.requireLocator(), ForkNumber.MAIN);
        HeapAgreementCheck rowCheck = null;
        if (checksRows && definition.isPartial()) {
          addUnchecked(index, Reason.PARTIAL);
        } else if (checksRows) {
          rowCheck =
              new HeapAgreementCheck(
                  pool, heap, catalog.getDescriptor(table), definition, blockCount);
        }
        checkStructure(definition, fork, pool.getBlockCount(heap), rowCheck);
        if (rowCheck != null) {
          checkRows(index, definition, rowCheck);
        }
      } else {
        addUnchecked(index, Reason.OTHER_TABLE_ACCESS_METHOD);
        checkStructure(definition, fork, Long.MAX_VALUE, null);
      }
    } catch (IndexCorruptionException e) {
      problems.add(createProblem(index.relation(), fork, e));
    }
    onBytesChecked.accept((long) blockCount * Page.SIZE);
  }

  private void checkStructure(
      IndexDefinition definition,
      RelationFork fork,
      long heapBlockCount,
      @Nullable HeapAgreementCheck rowCheck) {
    new BtreeStructureCheck(
            pool.getBlockCount(fork),
            block -> readPage(fork, block),
            hasHeapTidKey ->
                new BtreePageCheck(definition, hasHeapTidKey, heapBlockCount, rowCheck))
        .checkTree();
  }

  private Page readPage(RelationFork fork, int block) {
    pageCount++;
    try {
      return pool.copyPage(fork, block);
    } catch (InputException e) {
      throw new IndexCorruptionException(
          IndexProblem.Kind.PAGE, block, "cannot be read (" + e.getMessage() + ")");
    }
  }

  private void checkRows(Index index, IndexDefinition definition, HeapAgreementCheck heapCheck) {
    if (heapCheck.isOverloaded()) {
      addUnchecked(index, Reason.MEMORY);
      return;
    }
    if (definition.keys().stream().anyMatch(key -> key.tableColumn() == KeyColumn.EXPRESSION)) {
      addUnchecked(index, Reason.EXPRESSION);
    }
    heapCheck.checkRows(visibility);
  }

  private void addUnchecked(Index index, Reason reason) {
    Relation relation = index.relation();
    unchecked.add(new UncheckedIndex(relation.database().name(), formatName(relation), reason));
  }

  private static IndexProblem createProblem(
      Relation index, RelationFork fork, IndexCorruptionException defect) {
    boolean involvesTable =
        defect.kind == IndexProblem.Kind.HEAP || defect.kind == IndexProblem.Kind.MISSING_ENTRY;
    boolean hasBlock = !involvesTable || defect.block != BtreePage.META_BLOCK;
    return new IndexProblem(
        index.database().name(),
        formatName(index),
        fork.getFilePath(Math.max(0, defect.block)),
        Integer.toUnsignedLong(defect.block),
        defect.kind,
        (hasBlock ? "block " + Integer.toUnsignedString(defect.block) + " of " : "")
            + "index "
            + formatName(index)
            + " in database "
            + index.database().name()
            + " "
            + defect.getMessage()
            + (involvesTable
                ? "; the index or the table is damaged, so use another backup"
                : "; REINDEX it after the restore, or use another backup"));
  }

  private static String formatName(Relation relation) {
    return relation.schema() + "." + relation.name();
  }
}

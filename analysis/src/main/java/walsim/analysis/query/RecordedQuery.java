package walsim.analysis.query;

import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import walsim.analysis.replay.RecordedCluster;
import walsim.analysis.replay.SelectiveReplay;
import walsim.cluster.catalog.ClusterCatalog;
import walsim.cluster.catalog.Database;
import walsim.cluster.catalog.Relation;
import walsim.engine.type.TextFormat;
import walsim.sql.ColumnDefinition;
import walsim.sql.SelectStatement;
import walsim.sql.query.PlannedQuery;
import walsim.sql.query.RowSource;
import walsim.sql.query.WorkMemory;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.ReadableWal;
import walsim.wal.range.RecoveryTarget;

/** A SELECT on a recorded cluster, under the snapshot that a hot standby has at a target. */
public final class RecordedQuery implements AutoCloseable {
  /** A grouping, a DISTINCT and a sort can be full at once, beside the buffer pool. */
  private static final int HEAP_SHARES = 12;

  private static final long MAX_WORK_MEMORY_BYTES = 64L << 20;

  /** What to run. {@code timeZone} is the session's TimeZone. */
  public record Request(String databaseName, SelectStatement statement, ZoneId timeZone) {}

  private final RecordedCluster cluster;
  private final RecordedDatabase database;
  private final PlannedQuery query;

  /** Plans a query on a cluster in which its table is recovered. Closing it closes the cluster. */
  public RecordedQuery(RecordedCluster cluster, Request request) {
    this.cluster = cluster;
    this.database = openDatabase(cluster, request);
    this.query = PlannedQuery.plan(request.statement(), database);
  }

  /** Recovers the catalog and the request's table to {@code target}, and plans the query. */
  public static RecordedQuery open(
      ReadableWal wal, Path baseDirectory, RecoveryTarget target, Request request) {
    SelectStatement.TableReference from = request.statement().findTable();
    RecordedCluster cluster =
        SelectiveReplay.run(
            wal,
            baseDirectory,
            target,
            table ->
                from != null
                    && table.name().equals(from.name().name())
                    && (table.isShared() || table.database().name().equals(request.databaseName())),
            recovered -> listRequiredTables(recovered, request));
    try {
      return new RecordedQuery(cluster, request);
    } catch (RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  private static List<Relation> listRequiredTables(RecordedCluster cluster, Request request) {
    SelectStatement.TableReference from = request.statement().findTable();
    return from == null
        ? List.of()
        : openDatabase(cluster, request).listHeaps(from.name(), from.only());
  }

  private static RecordedDatabase openDatabase(RecordedCluster cluster, Request request) {
    ClusterCatalog catalog = cluster.catalog();
    Database found =
        catalog
            .findDatabase(request.databaseName())
            .orElseThrow(() ->
                new InputException(
                    "database \""
                        + request.databaseName()
                        + "\" does not exist at the target; there are "
                        + String.join(
                            ", ", catalog.listDatabases().stream().map(Database::name).toList())));
    return new RecordedDatabase(
        cluster, catalog.open(found), cluster.takeSnapshot(), null, request.timeZone());
  }

  public List<ColumnDefinition> listColumns() {
    return query.listColumns();
  }

  public TextFormat getTextFormat() {
    return database.getTextFormat();
  }

  /** Describes each scan in the words of EXPLAIN. */
  public List<String> describeScans() {
    var descriptions = new ArrayList<String>();
    for (PlannedQuery.Scan scan : query.listScans()) {
      if (scan.part() instanceof RecordedHeap heap) {
        descriptions.add(scan.path().describe() + " on " + heap.getName());
      }
    }
    return descriptions;
  }

  /** Returns the result, with a share of the heap as the work memory. The caller closes it. */
  public RowSource openRows() {
    return openRows(
        Math.min(Runtime.getRuntime().maxMemory() / HEAP_SHARES, MAX_WORK_MEMORY_BYTES));
  }

  public RowSource openRows(long workMemoryBytes) {
    return query.openRows(
        new WorkMemory(workMemoryBytes, () -> FileIo.openTemporaryFile("walsim-sort")));
  }

  @Override
  public void close() {
    cluster.close();
  }
}

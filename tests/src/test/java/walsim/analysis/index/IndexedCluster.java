package walsim.analysis.index;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import walsim.analysis.replay.RecordedCluster;
import walsim.analysis.replay.WalOpener;
import walsim.cluster.catalog.DatabaseCatalog;
import walsim.cluster.catalog.Index;
import walsim.cluster.catalog.Relation;
import walsim.engine.buffer.BufferPool;
import walsim.engine.scan.BtreeReader;
import walsim.engine.scan.Direction;
import walsim.engine.scan.IndexDefinition;
import walsim.engine.scan.IndexRange;
import walsim.engine.scan.TableScan;
import walsim.postgres.PostgresClient;
import walsim.postgres.PostgresInstallation;
import walsim.postgres.PostgresProcess;
import walsim.postgres.Sandbox;
import walsim.wal.FileIo;
import walsim.wal.ForkNumber;
import walsim.wal.ReadableWal;
import walsim.wal.segment.SegmentFiles;

/**
 * A stopped real server with many kinds of B-tree, and a copy of it from before its load. The load
 * has splits, page deletions, rewrites and drops. {@code -Dwalsim.index.rounds} repeats it, and
 * {@code -Dwalsim.bin} names the programs of another version.
 */
record IndexedCluster(Sandbox sandbox, PostgresProcess server, Path base) {
  static IndexedCluster get() {
    final class Holder {
      static final IndexedCluster CLUSTER = record();
    }
    return Holder.CLUSTER;
  }

  private static IndexedCluster record() {
    var sandbox = new Sandbox(PostgresInstallation.getSelectedBinDirectory());
    PostgresProcess server =
        sandbox
            .initdb("indexed")
            .setParameter("fsync", "off")
            .setParameter("autovacuum", "off")
            .setParameter("wal_keep_size", "10GB");
    var client = new PostgresClient(sandbox, server.start());
    client.runSql(FileIo.readResource(IndexedCluster.class, "schema.sql"));
    server.stop();
    Path base = server.copy("indexed-base").dataDirectory();
    server.start();
    for (int round = 1; round <= Integer.getInteger("walsim.index.rounds", 2); round++) {
      client.runSql(
          "\\set round " + round + "\n" + FileIo.readResource(IndexedCluster.class, "load.sql"));
    }
    client.runSql("drop database dropped");
    server.stop();
    return new IndexedCluster(sandbox, server, base);
  }

  /** Returns a stopped server with the state from before the load. */
  PostgresProcess copyBase(String name) {
    sandbox.copy(base, base.resolveSibling(name));
    return sandbox.createServer(name);
  }

  static ReadableWal openWal(PostgresProcess stopped) {
    return WalOpener.open(List.of(stopped.dataDirectory()), SegmentFiles.LATEST_TIMELINE);
  }

  /** Runs {@code script} on a stopped server, and returns its output lines. */
  List<String> runSql(PostgresProcess stopped, String script) {
    try {
      return new PostgresClient(sandbox, stopped.start()).runSql(script).lines().toList();
    } finally {
      stopped.stop();
    }
  }

  static DatabaseCatalog openDatabase(RecordedCluster cluster) {
    return cluster.catalog().open(cluster.catalog().findDatabase("postgres").orElseThrow());
  }

  static IndexDefinition findIndex(RecordedCluster cluster, String name) {
    DatabaseCatalog catalog = openDatabase(cluster);
    Relation table = findTable(cluster, name);
    Index index =
        catalog.listIndexes(table).stream()
            .filter(candidate -> candidate.relation().name().equals(name))
            .findFirst()
            .orElseThrow();
    return IndexDefinitions.create(catalog, table, index);
  }

  static Relation findTable(RecordedCluster cluster, String indexName) {
    DatabaseCatalog catalog = openDatabase(cluster);
    return catalog.findOwner(catalog.findRelation("public", indexName).orElseThrow()).orElseThrow();
  }

  /** Returns the TIDs of the visible rows in {@code range}. */
  static List<Long> scanIndex(
      RecordedCluster cluster, IndexDefinition index, IndexRange range, Direction direction) {
    var tids = new ArrayList<Long>();
    try (TableScan scan = openScan(cluster, index, range, direction)) {
      scan.fetch(Integer.MAX_VALUE, (_, tid) -> tids.add(tid));
    }
    return tids;
  }

  static TableScan openScan(
      RecordedCluster cluster, IndexDefinition index, IndexRange range, Direction direction) {
    BufferPool pool = cluster.engine().bufferPool();
    return new TableScan(
        pool,
        pool.getFork(findTable(cluster, index.name()).requireLocator(), ForkNumber.MAIN),
        new BtreeReader(cluster.engine().runtime(), pool, index.locator(), index.name()),
        range,
        direction,
        cluster.takeSnapshot(),
        _ -> {});
  }

  static IndexVerification verifyIndexes(RecordedCluster cluster) {
    return IndexVerifier.verifyIndexes(cluster.engine(), cluster.takeSnapshot(), true, _ -> {});
  }
}

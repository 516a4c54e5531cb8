package walsim.postgres;

import static java.util.stream.Collectors.joining;

import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import walsim.analysis.replay.RecordedCluster;
import walsim.cluster.catalog.ClusterCatalog;
import walsim.cluster.catalog.Column;
import walsim.cluster.catalog.DatabaseCatalog;
import walsim.cluster.catalog.Index;
import walsim.cluster.catalog.Relation;
import walsim.cluster.catalog.RelationKind;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.scan.HeapScan;
import walsim.engine.scan.Visibility;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.type.TextFormat;
import walsim.wal.ForkNumber;
import walsim.wal.PostgresVersion;

/** Describes a catalog or a table in lines of text, as a query on a real server also does. */
final class CatalogListing {
  /** Has one row for each database and for each relation of the current one. */
  static final String QUERY =
      """
      select concat_ws('|', 'database', oid, datname, dattablespace) from pg_database
      union all
      select concat_ws('|', c.oid, nspname, relname, relkind, coalesce(pg_relation_filepath(c.oid), ''),
        coalesce((select string_agg(concat_ws(' ', attnum, attname, atttypid, attlen), ',' order by attnum)
          from pg_attribute where attrelid = c.oid and attnum > 0 and not attisdropped), ''),
        coalesce((select string_agg(concat_ws(' ', indexrelid, indkey[0], indoption[0], indclass[0],
            indnkeyatts, indisprimary::text, (indpred is not null)::text), ',' order by indexrelid)
          from pg_index where indrelid = c.oid), ''),
        coalesce((select string_agg(inhrelid::text, ',' order by inhrelid)
          from pg_inherits where inhparent = c.oid), ''))
      from pg_class c join pg_namespace n on n.oid = relnamespace
      """;

  private CatalogListing() {}

  /** Returns the rows of {@link #QUERY}. Each relation is also looked up by its name and file. */
  static List<String> describeCatalog(
      ClusterCatalog cluster, String databaseName, PostgresVersion version) {
    var lines = new ArrayList<String>();
    cluster
        .listDatabases()
        .forEach(database ->
            lines.add(join("database", database.oid(), database.name(), database.tablespace())));
    DatabaseCatalog catalog = cluster.open(cluster.findDatabase(databaseName).orElseThrow());
    for (Relation listed : catalog.listRelations()) {
      Relation relation = catalog.findRelation(listed.schema(), listed.name()).orElseThrow();
      lines.add(
          join(
              relation.locator() == null
                  ? relation.oid()
                  : cluster.findRelation(relation.locator()).orElseThrow().oid(),
              relation.schema(),
              relation.name(),
              relation.kind().code(),
              relation.locator() == null
                  ? ""
                  : relation.locator().getPath(ForkNumber.MAIN, version),
              catalog.listColumns(relation).stream()
                  .filter(column -> !column.isDropped())
                  .map(column -> describeColumn(catalog, relation, column))
                  .collect(joining(",")),
              catalog.listIndexes(relation).stream()
                  .map(CatalogListing::describeIndex)
                  .collect(joining(",")),
              catalog.listChildren(relation).stream()
                  .map(child -> Integer.toString(child.oid()))
                  .collect(joining(","))));
    }
    return lines;
  }

  private static String describeColumn(DatabaseCatalog catalog, Relation relation, Column column) {
    var type = catalog.getDescriptor(relation).getAttribute(column.number() - 1).type();
    return column.number() + " " + column.name() + " " + type.oid() + " " + type.layout().length();
  }

  private static String describeIndex(Index index) {
    Index.Key key = index.keys().getFirst();
    return "%d %d %d %d %d %b %b"
        .formatted(
            index.relation().oid(),
            key.columnNumber(),
            (key.isDescending() ? 1 : 0) + (key.sortsNullsFirst() ? 2 : 0),
            key.operatorClassOid(),
            index.keys().size(),
            index.isPrimary(),
            index.isPartial());
  }

  private static String join(Object... values) {
    return List.of(values).stream().map(Object::toString).collect(joining("|"));
  }

  /** Returns the tables that have the rows of {@code name}: itself and its partitions. */
  static List<Relation> findTables(RecordedCluster cluster, String databaseName, String name) {
    DatabaseCatalog catalog =
        cluster.catalog().open(cluster.catalog().findDatabase(databaseName).orElseThrow());
    Relation table = catalog.findRelations(name).getFirst();
    return table.kind() == RelationKind.PARTITIONED_TABLE
        ? catalog.listChildren(table)
        : List.of(table);
  }

  /** Returns the visible rows of a table as {@code psql -At} prints them, sorted as text. */
  static List<String> readRows(RecordedCluster cluster, String databaseName, String name) {
    var rows = new ArrayList<String>();
    BufferPool pool = cluster.engine().bufferPool();
    Visibility snapshot = cluster.takeSnapshot();
    for (Relation table : findTables(cluster, databaseName, name)) {
      DatabaseCatalog catalog = cluster.catalog().open(table.database());
      TextFormat format = catalog.createTextFormat(ZoneOffset.UTC);
      var decoder = new TupleDecoder(catalog.getDescriptor(table), catalog.createToastReader());
      RelationFork heap = pool.getFork(table.requireLocator(), ForkNumber.MAIN);
      for (int block = 0; block < pool.getBlockCount(heap); block++) {
        HeapScan.forEachOnPage(
            pool,
            heap,
            block,
            snapshot,
            (tuple, tid) -> {
              decoder.setHeapTuple(tuple.bytes(), tuple.position(), tuple.getLength(tid));
              rows.add(formatRow(decoder, format));
            });
      }
    }
    rows.sort(Comparator.naturalOrder());
    return rows;
  }

  private static String formatRow(TupleDecoder decoder, TextFormat format) {
    var values = new ArrayList<String>();
    for (int column : decoder.descriptor().listLiveColumns()) {
      values.add(
          decoder.isNull(column)
              ? ""
              : decoder
                  .descriptor()
                  .getAttribute(column)
                  .type()
                  .formatText(decoder.requireValue(column), format));
    }
    return String.join("|", values);
  }
}
